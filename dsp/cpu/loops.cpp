#include "dsp/cpu/loops.hpp"

#include <stdexcept>

#include "dsp/cpu/tuned_loops.hpp"
#include "dsp/cpu/vectors.hpp"

namespace spectrad {
namespace {

template <typename MatrixOp>
auto loop(const MatrixOp& op) -> decltype(op.apply(0, 0)) {
    with_widest_vectors([&] {
        const MatrixOp own = op;  // So that no store can seem to change it.
        for (int row = 0; row < own.rows(); ++row) {
            for (int column = 0; column < own.columns(); ++column) own.apply(row, column);
        }
    });
}

void loop(const FftOp& op) {
    op.plan->run(op.in, op.out, op.count, nullptr);
}

void loop(const std::variant<FusedOp, PlanesOp, DirectOp, CorrelateOp, SmallBeamOp>& /*op*/) {
    throw std::logic_error("only a GPU has that operation");
}

void loop(const CopyOp& op) {
    with_copy_row(op, [&](auto* kind) {
        const std::int64_t columns = op.size.column;
        for (std::int64_t index = 0; index < op.rows(); ++index) {
            const std::remove_pointer_t<decltype(kind)> row{op, index};
            for (std::int64_t column = 0; column < columns; ++column) row.apply(column);
        }
    });
}

}  // namespace

void run_loops(const Operation& operation) {
    std::visit([](const auto& op) { loop(op); }, operation);
}

}  // namespace spectrad
