#include "dsp/nodes/model/wiring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

namespace spectrad {
namespace {

using Sizes = std::vector<std::int64_t>;

constexpr int max_classes = 32768;

std::string sizes_text(const Sizes& shape) {
    std::vector<std::string> sizes;
    for (const std::int64_t size : shape) sizes.push_back(size == Tensor::open ? "?" : std::to_string(size));
    return fmt::format("[{}]", fmt::join(sizes, ", "));
}

/// Such as `state (float32 [2, ?, 128])`.
std::string tensor_text(const Tensor& tensor) {
    return fmt::format("{} ({} {})", tensor.name, name_of(tensor.element), sizes_text(tensor.shape));
}

std::string tensors_text(const std::vector<Tensor>& tensors) {
    std::vector<std::string> texts(tensors.size());
    std::transform(tensors.begin(), tensors.end(), texts.begin(), tensor_text);
    return fmt::format("{}", fmt::join(texts, ", "));
}

/// An open size counts as 1. Past the limit, it is only known to be so.
std::int64_t values_in(const Sizes& shape) {
    double values = 1;
    for (const std::int64_t size : shape) values *= size == Tensor::open ? 1 : static_cast<double>(size);
    return static_cast<std::int64_t>(std::min(values, 1e15));
}

Sizes without_ones(Sizes shape) {
    shape.erase(std::remove(shape.begin(), shape.end(), 1), shape.end());
    return shape;
}

/// The last open size takes up what the others leave of so many values, and any before it is 1.
Sizes sized_for(Sizes shape, std::int64_t values) {
    std::int64_t left = std::max<std::int64_t>(1, values / std::max<std::int64_t>(1, values_in(shape)));
    for (auto size = shape.rbegin(); size != shape.rend(); ++size) {
        if (*size == Tensor::open) *size = std::exchange(left, 1);
    }
    return shape;
}

const Tensor& tensor_named(const std::vector<Tensor>& tensors, const std::string& name, const std::string& key,
                           const char* noun) {
    for (const Tensor& tensor : tensors) {
        if (tensor.name == name) return tensor;
    }
    throw SpecError(key, fmt::format("the model has no {} '{}'; choose from {}", noun, name, tensors_text(tensors)));
}

void require_floats(const Tensor& tensor, const char* key) {
    if (tensor.element == Element::float32) return;
    throw SpecError(key, fmt::format("{} is not a tensor of float32; name another, or export the model with that type",
                                     tensor_text(tensor)));
}

/// The same tensor in this shape, full of zeros.
Tensor zeros_like(const Tensor& declared, const Sizes& shape, const std::string& key) {
    if (declared.element == Element::other || values_in(shape) > max_tensor_values) {
        throw SpecError(key, fmt::format("{} cannot be given as {}; an input has up to {} values, of float32, float64, "
                                         "int32, int64 or bool",
                                         tensor_text(declared), sizes_text(shape), max_tensor_values));
    }
    return {declared.name, declared.element, shape, std::vector<char>(values_in(shape) * bytes_of(declared.element))};
}

template <typename T>
bool put_number(double value, char* place) {
    const auto highest = static_cast<double>(std::numeric_limits<T>::max());
    const auto number = static_cast<T>(std::clamp<double>(value, std::numeric_limits<T>::lowest(), highest));
    std::memcpy(place, &number, sizeof number);
    return std::is_floating_point_v<T> || static_cast<double>(number) == value;
}

Tensor constant_like(const Tensor& declared, const std::vector<double>& values) {
    const std::string key = "constants." + declared.name;
    Tensor tensor = zeros_like(declared, sized_for(declared.shape, static_cast<std::int64_t>(values.size())), key);
    const auto count = static_cast<std::size_t>(values_in(tensor.shape));
    if (values.size() != 1 && values.size() != count) {
        throw SpecError(key, fmt::format("there are {} numbers for {}; give one, or one for each of its values",
                                         values.size(), tensor_text(declared)));
    }
    const std::map<Element, bool (*)(double, char*)> writers{{Element::float32, put_number<float>},
                                                             {Element::float64, put_number<double>},
                                                             {Element::int32, put_number<std::int32_t>},
                                                             {Element::int64, put_number<std::int64_t>},
                                                             {Element::boolean, put_number<bool>}};
    for (std::size_t index = 0; index < count; ++index) {
        const double value = values[index % values.size()];
        if (writers.at(tensor.element)(value, &tensor.bytes[index * bytes_of(tensor.element)])) continue;
        throw SpecError(key, fmt::format("{} cannot hold {}; give a value of its type", tensor_text(declared), value));
    }
    return tensor;
}

/// The one that reads the stream. Every other must be fed.
Tensor window_input(const ModelSpec& spec) {
    std::vector<Tensor> unfed;
    for (const Tensor& tensor : spec.network->inputs) {
        const std::size_t feeds =
            spec.state.count(tensor.name) + spec.constants.count(tensor.name) + (spec.input == tensor.name ? 1 : 0);
        if (feeds == 0) unfed.push_back(tensor);
        if (feeds <= 1) continue;
        throw SpecError(spec.input == tensor.name ? "input" : "state",
                        tensor_text(tensor) + " is fed twice; name it under just one of input, state and constants");
    }
    if (spec.input) tensor_named(spec.network->inputs, *spec.input, "input", "input");
    if (unfed.size() > (spec.input ? 0 : 1)) {
        throw SpecError("constants",
                        fmt::format("nothing feeds {}; one input reads the stream, so name each other one under "
                                    "`state` or `constants`",
                                    tensors_text(unfed)));
    }
    if (spec.input) return tensor_named(spec.network->inputs, *spec.input, "input", "input");
    if (unfed.empty()) throw SpecError("input", "no input is left to read the stream; leave one out of the others");
    return unfed.front();
}

Tensor scores_output(const ModelSpec& spec) {
    const std::vector<Tensor>& outputs = spec.network->outputs;
    if (spec.output) return tensor_named(outputs, *spec.output, "output", "output");
    std::vector<Tensor> unused;
    for (const Tensor& tensor : outputs) {
        const auto is_fed = [&](const auto& state) { return state.second == tensor.name; };
        if (std::none_of(spec.state.begin(), spec.state.end(), is_fed)) unused.push_back(tensor);
    }
    if (unused.size() == 1) return unused.front();
    throw SpecError("output", "missing; name the one with the scores, of " + tensors_text(outputs));
}

/// So many frames of so many values, laid out in the model's input.
struct WindowShape {
    const ModelSpec& spec;
    const StreamInfo& source;
    const Tensor& input;
    std::int64_t width;

    std::int64_t window() const {
        if (spec.window) return *spec.window;
        const Sizes& shape = spec.shape.empty() ? input.shape : spec.shape;
        const std::int64_t values = values_in(shape);
        const bool is_open = shape.empty() || std::count(shape.begin() + 1, shape.end(), Tensor::open) > 0;
        if (is_open || (values == 1 && source.port == Port::audio)) {
            throw SpecError("window", fmt::format("missing, as {} leaves it open; give how many {} the model takes",
                                                  tensor_text(input), noun()));
        }
        if (values % width == 0 && values > 0) return values / width;
        throw SpecError("from", fmt::format("{} takes {} values, which are no whole number of {}'s frames of {}; give "
                                            "that stream the settings that the model was trained with",
                                            tensor_text(input), values, source.name, width));
    }

    /// From the end, each open size takes the next of those wanted that no fixed size has taken.
    Sizes filled(Sizes wanted) const {
        if (input.shape.empty()) {  // The model does not say.
            wanted.insert(wanted.begin(), 1);
            return wanted;
        }
        Sizes shape = input.shape;
        if (values_in(shape) == values_in(wanted)) return sized_for(shape, 1);
        for (auto size = shape.rbegin(); size != shape.rend(); ++size) {
            if (*size == Tensor::open) *size = wanted.empty() ? 1 : wanted.back();
            if (!wanted.empty() && *size == wanted.back()) wanted.pop_back();
        }
        return shape;
    }

    /// Nothing unless it holds so many frames in this order.
    std::optional<Sizes> shape_for(std::int64_t frames, bool is_time_first) const {
        const Sizes wanted = without_ones(is_time_first ? Sizes{frames, width} : Sizes{width, frames});
        Sizes sizes = spec.shape.empty() ? filled(wanted) : spec.shape;
        const Sizes bare = without_ones(sizes);
        const bool is_reversed = bare != wanted && bare == Sizes(wanted.rbegin(), wanted.rend());
        const bool has_time = bare.size() <= 1 || frames == 1 || frames == (is_time_first ? bare.front() : bare.back());
        if (values_in(sizes) != frames * width || is_reversed || (!has_time && spec.shape.empty())) return std::nullopt;
        return sizes;
    }

    Sizes shape(std::int64_t frames) const {
        const auto fits = [](std::int64_t size, std::int64_t declared) {
            return size == declared || declared == Tensor::open;
        };
        if (!input.shape.empty() && !spec.shape.empty() &&
            !std::equal(spec.shape.begin(), spec.shape.end(), input.shape.begin(), input.shape.end(), fits)) {
            throw SpecError("shape",
                            fmt::format("{} does not fit {}; give a size for each of its sizes, or remove this",
                                        sizes_text(spec.shape), tensor_text(input)));
        }
        const bool is_time_first = spec.layout == TimeOrder::time_first;
        if (const std::optional<Sizes> sizes = shape_for(frames, is_time_first)) return *sizes;
        if (shape_for(frames, !is_time_first)) {
            throw SpecError("layout",
                            fmt::format("{} is the other way round from {}; set `layout: {}`", tensor_text(input),
                                        text(frames), is_time_first ? "time_last" : "time_first"));
        }
        throw SpecError(
            spec.shape.empty() ? "window" : "shape",
            fmt::format("{}{} does not hold {}; change `window`, `shape` or that stream", tensor_text(input),
                        spec.shape.empty() ? "" : " as " + sizes_text(spec.shape), text(frames)));
    }

    const char* noun() const { return source.port == Port::audio ? "samples" : "frames"; }
    std::string text(std::int64_t frames) const {
        return fmt::format("{} {}{} of {}", frames, noun(), width > 1 ? fmt::format(" x {} values", width) : "",
                           source.name);
    }
};

Axis channels_of(const StreamInfo& source) {
    if (source.axes.front().name == "channel") return source.axes.front();
    return Axis::even("channel", 1, source.input_channels.front(), 1);
}

}  // namespace

Wiring::Wiring(const ModelSpec& spec, const StreamInfo& source)
    : channels(channels_of(source)),
      width(static_cast<int>(source.frame_floats()) / channels.size),
      given(1),
      taken(1) {
    const Network& network = *spec.network;
    for (const auto& [name, feeder] : spec.state) {
        const Tensor& state = tensor_named(network.inputs, name, "state." + name, "input");
        given.push_back(zeros_like(state, sized_for(state.shape, 1), "state." + name));
        taken.push_back(tensor_named(network.outputs, feeder, "state." + name, "output"));
        if (taken.back().element == state.element) continue;
        throw SpecError("state." + name, fmt::format("{} cannot feed {}; name an output of the same type",
                                                     tensor_text(taken.back()), tensor_text(state)));
    }
    for (const auto& [name, values] : spec.constants) {
        given.push_back(constant_like(tensor_named(network.inputs, name, "constants." + name, "input"), values));
    }

    const Tensor input = window_input(spec);
    require_floats(input, "input");
    const WindowShape layout{spec, source, input, width};
    const std::int64_t frames = layout.window();
    given.front() = zeros_like(input, layout.shape(frames), "window");
    window = static_cast<int>(frames);
    hop = spec.hop.value_or(window);

    taken.front() = scores_output(spec);
    require_floats(taken.front(), "output");
}

int Wiring::try_out(const ModelSpec& spec) {
    try {
        spec.network->bind(given, taken)->run();
    } catch (const std::runtime_error& error) {
        throw SpecError("file", fmt::format("the model fails on {}; check `window`, `shape` and `constants`: {}",
                                            tensors_text(given), error.what()));
    }
    for (std::size_t state = 1; state < taken.size(); ++state) {
        if (taken[state].bytes.size() == given[state].bytes.size()) continue;
        throw SpecError("state." + given[state].name,
                        fmt::format("{} cannot feed {}; name an output of the same size", tensor_text(taken[state]),
                                    tensor_text(given[state])));
    }
    const Tensor& scores = taken.front();
    const std::int64_t classes = values_in(scores.shape);
    if (classes < 1 || classes > max_classes) {
        throw SpecError("output", fmt::format("{} gives {} scores; name an output with 1 to {}", tensor_text(scores),
                                              classes, max_classes));
    }
    if (spec.labels.empty() || static_cast<std::int64_t>(spec.labels.size()) == classes)
        return static_cast<int>(classes);
    throw SpecError("labels",
                    fmt::format("there are {} labels, and {} gives {} scores; give one for each, with no heading",
                                spec.labels.size(), tensor_text(scores), classes));
}

std::vector<std::string> Wiring::notes(const ModelSpec& spec, const StreamInfo& source) const {
    std::vector<std::string> lines;
    for (const Tensor& declared : spec.network->inputs) {
        const std::string& name = declared.name;
        std::string use = fmt::format("{}, every {}", WindowShape{spec, source, declared, width}.text(window), hop);
        if (name == given.front().name) use += fmt::format(", at {} Hz", source.rate_hz);
        if (spec.state.count(name) > 0) use = "the last step's " + spec.state.at(name);
        if (spec.constants.count(name) > 0) use = fmt::format("always {}", fmt::join(spec.constants.at(name), ", "));
        lines.push_back(fmt::format("input {} is given {}: {}", tensor_text(declared),
                                    sizes_text(tensor_named(given, name, "", "").shape), use));
    }
    for (const Tensor& declared : spec.network->outputs) {
        const auto found =
            std::find_if(taken.begin(), taken.end(), [&](const Tensor& each) { return each.name == declared.name; });
        const std::string use = found == taken.begin() ? "the scores" : "state";
        lines.push_back("output " + tensor_text(declared) +
                        (found == taken.end() ? " is not used" : " gives " + sizes_text(found->shape) + ": " + use));
    }
    return lines;
}

}  // namespace spectrad
