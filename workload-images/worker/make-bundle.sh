#!/bin/sh
# Assembles /burnin: the worker, dropbear, and the loader and libraries that they need, so that they
# start in any image. Runs inside the worker image's build.
set -eu

worker=$1
notices=$2
bundle=/burnin

mkdir -p "$bundle/bin" "$bundle/lib" "$bundle/licenses"
cp "$worker" /usr/sbin/dropbear /usr/bin/dbclient /usr/bin/dropbearkey /usr/bin/dropbearconvert "$bundle/bin"

loader=$(patchelf --print-interpreter "$worker")
libraries=$(ldd "$bundle"/bin/* | awk '$2 == "=>" { print $3 }' | sort -u)
glibc=$(dirname "$(echo "$libraries" | grep '/libc\.so')")
# NVML links to these, and the image's own copies belong to another glibc.
nvml_needs="libpthread.so.0 libdl.so.2 librt.so.1 libm.so.6"
for name in $nvml_needs libnss_compat.so.2; do libraries="$libraries $glibc/$name"; done

for file in $loader $libraries; do cp -L "$file" "$bundle/lib"; done

# DT_RPATH, unlike DT_RUNPATH, comes before LD_LIBRARY_PATH and also serves the libraries' own needs.
for program in "$bundle"/bin/*; do
  patchelf --set-interpreter "$bundle/lib/${loader##*/}" "$program"
  patchelf --force-rpath --set-rpath "$bundle/lib" "$program"
done
# A library with a DT_RUNPATH of its own ignores ours, but cannot replace what is already loaded.
for name in $nvml_needs; do patchelf --add-needed "$name" "$bundle/bin/burnin-worker"; done

for file in $libraries /usr/sbin/dropbear; do
  package=$(dpkg-query --search "*/${file##*/}" | sed -n '1s/:.*//p')
  cp -L "/usr/share/doc/$package/copyright" "$bundle/licenses/$package"
done
cp -rL /usr/share/common-licenses "$bundle/licenses"
if [ -d "$notices" ]; then cp "$notices"/* "$bundle/licenses"; fi
chmod -R a+rX "$bundle"
