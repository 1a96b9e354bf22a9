/* Runs the HPL inside HPC Challenge as a program of its own: xhpl HPL.dat */

#include "hpl.h"

const char* input_file;

int HPL_main(int argc, char** argv, HPL_RuntimeData* data, int* failure);

/* HPL calls this after a wrong input, where HPC Challenge would make up a problem instead. */
void HPCC_Defaults() {
  fprintf(stderr, "HPL ERROR: illegal input in %s\n", input_file);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char** argv) {
  HPL_RuntimeData data = {0};
  int failure = 0;

  if (argc != 2) {
    fputs("usage: xhpl HPL.dat\n", stderr);
    return 2;
  }
  input_file = argv[1];
  MPI_Init(&argc, &argv);
  HPL_main(argc, argv, &data, &failure);
  MPI_Finalize();
  return 0;
}
