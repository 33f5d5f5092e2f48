// It needs more registers than its bounds leave it.

namespace {

__global__ void __launch_bounds__(1024, 2) reverse(volatile float* values) {
    constexpr int count = 64;
    float held[count];
#pragma unroll
    for (int index = 0; index < count; ++index) held[index] = values[index];
#pragma unroll
    for (int index = 0; index < count; ++index) values[index] = held[count - 1 - index];
}

}  // namespace

int main() {
    reverse<<<1, 1>>>(nullptr);
}
