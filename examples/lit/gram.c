// Clang's own -verify mode checks the remark: the test fails if the nest is declined, or is not seen.
//
// RUN: %clang -O3 -c %s -o %t.o -Rpass=polytile -Rpass-missed=polytile -Xclang -verify

// The dot product of every pair of rows.
void gram(int rows, int columns, const float *samples, float *result) {
  for (int i = 0; i < rows; i++) // expected-remark-re {{{{^}}optimized}}
    for (int j = 0; j < rows; j++) {
      float sum = 0;
      for (int k = 0; k < columns; k++)
        sum += samples[i * columns + k] * samples[j * columns + k];
      result[i * rows + j] = sum;
    }
}
