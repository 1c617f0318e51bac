/* Y = max(X W + bias, 0) in float, with a scalar accumulator and an epilogue. */
#include "../harness.h"

KERNEL dense_layer(int batch, int outputs, int inputs, const float *x, const float *weight, const float *bias,
                   float *y) {
  for (int sample = 0; sample < batch; sample++)
    for (int out = 0; out < outputs; out++) {
      float sum = bias[out];
      for (int in = 0; in < inputs; in++)
        sum += x[sample * inputs + in] * weight[in * outputs + out];
      y[sample * outputs + out] = sum > 0 ? sum : 0;
    }
}

void benchmark(const int *size) {
  int batch = size[0], outputs = size[1], inputs = size[2];
  void *x = floats(batch * inputs), *weight = floats(inputs * outputs), *bias = floats(outputs),
       *y = floats(batch * outputs);
  while (repeat())
    dense_layer(batch, outputs, inputs, x, weight, bias, y);
}
