#pragma once

// The operations that the CPU does better in a loop of their own than element by element.

#include "dsp/backend/processor.hpp"

namespace spectrad {

void loop(const DecodeOp& op);
void loop(const FrameOp& op);
void loop(const ReduceOp& op);
void loop(const FrameMeanOp& op);
void loop(const ConditionOp& op);
void loop(const MelOp& op);
void loop(const ResampleOp& op);
void loop(const BandOp& op);
void loop(const EnergyOp& op);
void loop(const MultiplyOp& op);
void loop(const CrossOp& op);
void loop(const SteerOp& op);
void loop(const WeighOp& op);
void loop(const FitOp& op);
void loop(const FocusOp& op);

}  // namespace spectrad
