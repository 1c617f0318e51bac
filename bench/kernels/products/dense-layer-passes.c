/* Y = max(X W + bias, 0) in float, as three passes over each row of Y. */
#include "../harness.h"

KERNEL dense_layer(unsigned batch, unsigned outputs, unsigned inputs, float x[batch][inputs],
                   float weight[inputs][outputs], const float *bias, float y[batch][outputs]) {
  for (unsigned sample = 0; sample < batch; sample++) {
    for (unsigned out = 0; out < outputs; out++)
      y[sample][out] = bias[out];
    for (unsigned in = 0; in < inputs; in++)
      for (unsigned out = 0; out < outputs; out++)
        y[sample][out] += x[sample][in] * weight[in][out];
    for (unsigned out = 0; out < outputs; out++)
      if (y[sample][out] < 0)
        y[sample][out] = 0;
  }
}

void benchmark(const int *size) {
  int batch = size[0], outputs = size[1], inputs = size[2];
  void *x = floats(batch * inputs), *weight = floats(inputs * outputs), *bias = floats(outputs),
       *y = floats(batch * outputs);
  while (repeat())
    dense_layer(batch, outputs, inputs, x, weight, bias, y);
}
