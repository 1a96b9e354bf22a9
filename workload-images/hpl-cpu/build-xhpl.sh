#!/bin/sh
# Builds Netlib HPL alone, from the source of Debian's hpcc. The packaged program cannot leave out its
# six other benchmarks, which take minutes when ranks share cores. Runs inside the image's build.
set -eu

destination=$1

find /etc/apt -type f \( -name '*.list' -o -name '*.sources' \) \
  -exec sed -i -e 's/^Types: deb$/& deb-src/' -e 's/^deb \(.*\)/&\ndeb-src \1/' {} +
apt-get update
apt-get install -y --no-install-recommends gcc libc6-dev
apt-get source --download-only --tar-only hpcc
tar -xf hpcc_*.orig.tar.gz --strip-components 1
# Installing MPI's headers would bring a Fortran compiler.
apt-get download libopenmpi-dev
dpkg-deb --extract libopenmpi-dev_*.deb mpi

# Undo two of hpcc's changes to HPL: the fixed input file, and always reporting to a file.
sed -i -e 's/^#define INFILE .*/#define INFILE "HPL.dat"\nextern const char *input_file;/' \
  -e 's/fopen( INFILE/fopen( input_file/' -e '/fid = 8;/d' hpl/testing/ptest/HPL_pdinfo.c

# HPL's MPI datatypes use calls that MPI 3 removed. The arithmetic is OpenBLAS's, so -O1 loses little.
mkdir -p "$destination"
gcc -O1 -w -DHPL_CALL_CBLAS -DHPL_NO_MPI_DATATYPE -I hpl/include -I mpi/usr/lib/*/openmpi/include \
  -o "$destination/xhpl" xhpl.c hpl/src/*/*.c hpl/testing/*/*.c -l:libmpi.so.40 -l:libopenblas.so.0 -lm
cp hpl/COPYRIGHT "$destination/HPL-COPYRIGHT"
