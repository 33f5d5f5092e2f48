#include "daemon/reading/combining.hpp"

namespace spectrad {

CombineRule combine_rule(const Description& stream, std::size_t index) {
    const std::optional<DecibelScale> scale = DecibelScale::of(stream.unit_at(index));
    if (stream.is_complex || stream.look == Description::Look::waveform) return {};
    CombineRule rule{stream.combine.empty() ? Combine::mean : Combine::none, scale.value_or(DecibelScale{}),
                     stream.unit_at(index)};
    for (const auto& [name, way] : names(Combine{})) {
        if (!stream.combine.empty() && name == stream.combine[index % stream.combine.size()]) rule.way = way;
    }
    return scale || !rule.adds_energy() ? rule : CombineRule{};
}

}  // namespace spectrad
