// ONNX Runtime, through version 11 of its C API, which is the last that JetPack 4 has. The library is opened when a
// config first names a model, so the program starts without it.

#include <dlfcn.h>
#include <fmt/format.h>
#include <onnxruntime_c_api.h>

#include <algorithm>
#include <future>
#include <map>

#include "daemon/common/errors.hpp"
#include "daemon/models/runtime.hpp"
#include "dsp/graph/threads.hpp"
#include "dsp/schema/spec_error.hpp"

namespace spectrad {
namespace {

constexpr int api_version = 11;

const OrtApi* open_runtime() {
    void* library = dlopen(SPECTRAD_ONNXRUNTIME_LIBRARY, RTLD_NOW);
    const std::string trouble = library == nullptr ? dlerror() : "";
    if (library == nullptr) library = dlopen("libonnxruntime.so", RTLD_NOW);
    if (library == nullptr) {
        throw InputError(
            fmt::format("cannot load ONNX Runtime: {}; install it there or on the library path, as "
                        "docs/streams/model.md says",
                        trouble));
    }
    const auto base = reinterpret_cast<decltype(&OrtGetApiBase)>(dlsym(library, "OrtGetApiBase"));
    const OrtApi* api = base != nullptr ? base()->GetApi(api_version) : nullptr;
    if (api == nullptr) throw InputError("this ONNX Runtime is too old; install 1.11 or newer");
    return api;
}

const OrtApi& ort() {
    static const OrtApi* const api = open_runtime();
    return *api;
}

template <typename T>
using OrtHandle = std::unique_ptr<T, void (*)(T*)>;

void check_ort(OrtStatus* status) {
    if (status == nullptr) return;
    const OrtHandle<OrtStatus> owner{status, ort().ReleaseStatus};
    const std::string message = ort().GetErrorMessage(status);
    throw std::runtime_error(message.substr(0, message.find('\n')));
}

/// Calls a function whose last argument is its result.
template <typename T, typename Function, typename... Arguments>
T result_of(Function function, Arguments... arguments) {
    T result{};
    check_ort(function(arguments..., &result));
    return result;
}

/// The same, for a result that must be released.
template <typename T, typename Function, typename... Arguments>
OrtHandle<T> handle_of(void (*release)(T*), Function function, Arguments... arguments) {
    return {result_of<T*>(function, arguments...), release};
}

/// It logs nothing, as its errors come back from the calls. It is never released, as a session may outlive `main`.
const OrtEnv* environment() {
    static const OrtEnv* const made = result_of<OrtEnv*>(ort().CreateEnv, ORT_LOGGING_LEVEL_FATAL, "spectrad");
    return made;
}

const std::map<Element, ONNXTensorElementDataType>& onnx_types() {
    static const std::map<Element, ONNXTensorElementDataType> types{
        {Element::float32, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT},
        {Element::float64, ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE},
        {Element::int32, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32},
        {Element::int64, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64},
        {Element::boolean, ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL}};
    return types;
}

void read_shape(const OrtTensorTypeAndShapeInfo* info, Tensor& tensor) {
    tensor.shape.resize(result_of<std::size_t>(ort().GetDimensionsCount, info));
    check_ort(ort().GetDimensions(info, tensor.shape.data(), tensor.shape.size()));
}

/// Given the three functions for inputs, or those for outputs.
template <typename Count, typename Name, typename Type>
std::vector<Tensor> declared_tensors(const OrtSession* session, Count count, Name name_at, Type type_at) {
    auto* allocator = result_of<OrtAllocator*>(ort().GetAllocatorWithDefaultOptions);
    std::vector<Tensor> tensors(result_of<std::size_t>(count, session));
    for (std::size_t index = 0; index < tensors.size(); ++index) {
        Tensor& tensor = tensors[index];
        char* name = result_of<char*>(name_at, session, index, allocator);
        tensor = {name, Element::other};
        check_ort(ort().AllocatorFree(allocator, name));
        const auto type = handle_of(ort().ReleaseTypeInfo, type_at, session, index);
        if (result_of<ONNXType>(ort().GetOnnxTypeFromTypeInfo, type.get()) != ONNX_TYPE_TENSOR) continue;
        const auto* info = result_of<const OrtTensorTypeAndShapeInfo*>(ort().CastTypeInfoToTensorInfo, type.get());
        read_shape(info, tensor);
        for (const auto& [element, theirs] : onnx_types()) {
            if (theirs == result_of<ONNXTensorElementDataType>(ort().GetTensorElementType, info))
                tensor.element = element;
        }
    }
    return tensors;
}

class OnnxCall final : public NetworkCall {
public:
    OnnxCall(OrtSession* session, std::vector<Tensor>& given, std::vector<Tensor>& taken)
        : session_(session), taken_(taken), options_(handle_of(ort().ReleaseRunOptions, ort().CreateRunOptions)) {
        const auto memory =
            handle_of(ort().ReleaseMemoryInfo, ort().CreateCpuMemoryInfo, OrtDeviceAllocator, OrtMemTypeDefault);
        for (Tensor& tensor : given) {
            owned_.push_back(handle_of(ort().ReleaseValue, ort().CreateTensorWithDataAsOrtValue, memory.get(),
                                       tensor.bytes.data(), tensor.bytes.size(), tensor.shape.data(),
                                       tensor.shape.size(), onnx_types().at(tensor.element)));
            inputs_.push_back(owned_.back().get());
            input_names_.push_back(tensor.name.c_str());
        }
        // The scores may be a state too, and an output is asked for once.
        for (const Tensor& tensor : taken) {
            const auto same = std::find(output_names_.begin(), output_names_.end(), tensor.name);
            places_.push_back(same - output_names_.begin());
            if (same == output_names_.end()) output_names_.push_back(tensor.name.c_str());
        }
        outputs_.resize(output_names_.size());
    }

    void run() override {
        std::fill(outputs_.begin(), outputs_.end(), nullptr);
        OrtStatus* status = ort().Run(session_, options_.get(), input_names_.data(), inputs_.data(), inputs_.size(),
                                      output_names_.data(), output_names_.size(), outputs_.data());
        results_.clear();
        for (OrtValue* output : outputs_) results_.emplace_back(output, ort().ReleaseValue);
        check_ort(status);
        for (std::size_t index = 0; index < taken_.size(); ++index) {
            OrtValue* output = outputs_[places_[index]];
            Tensor& tensor = taken_[index];
            const auto info = handle_of(ort().ReleaseTensorTypeAndShapeInfo, ort().GetTensorTypeAndShape, output);
            read_shape(info.get(), tensor);
            const auto count = result_of<std::size_t>(ort().GetTensorShapeElementCount, info.get());
            const auto* bytes = static_cast<char*>(result_of<void*>(ort().GetTensorMutableData, output));
            tensor.bytes.assign(bytes, bytes + count * bytes_of(tensor.element));
        }
    }

    void set_interrupted(bool is_interrupted) override {
        check_ort((is_interrupted ? ort().RunOptionsSetTerminate : ort().RunOptionsUnsetTerminate)(options_.get()));
    }

private:
    OrtSession* session_;
    std::vector<Tensor>& taken_;
    OrtHandle<OrtRunOptions> options_;
    std::vector<OrtHandle<OrtValue>> owned_;
    std::vector<const OrtValue*> inputs_;
    std::vector<const char*> input_names_;
    std::vector<const char*> output_names_;
    std::vector<std::size_t> places_;  ///< Of each that is taken, among those.
    std::vector<OrtValue*> outputs_;
    std::vector<OrtHandle<OrtValue>> results_;
};

void add_provider(OrtSessionOptions* settings, Provider provider) {
    try {
        if (provider == Provider::cuda) {
            const auto own = handle_of(ort().ReleaseCUDAProviderOptions, ort().CreateCUDAProviderOptions);
            check_ort(ort().SessionOptionsAppendExecutionProvider_CUDA_V2(settings, own.get()));
        } else if (provider == Provider::tensorrt) {
            const auto own = handle_of(ort().ReleaseTensorRTProviderOptions, ort().CreateTensorRTProviderOptions);
            check_ort(ort().SessionOptionsAppendExecutionProvider_TensorRT_V2(settings, own.get()));
        }
    } catch (const std::runtime_error& error) {
        throw SpecError("providers", fmt::format("this ONNX Runtime cannot use {}; install a build that has it, or "
                                                 "remove it. The runtime says: {}",
                                                 name_of(provider), error.what()));
    }
}

OrtHandle<OrtSession> open_session(const std::string& path, const NetworkOptions& options) {
    const OrtEnv* env = environment();
    const auto settings = handle_of(ort().ReleaseSessionOptions, ort().CreateSessionOptions);
    check_ort(ort().SetIntraOpNumThreads(settings.get(), options.threads));
    check_ort(ort().AddSessionConfigEntry(settings.get(), "session.intra_op.allow_spinning", "0"));
    check_ort(ort().AddSessionConfigEntry(settings.get(), "session.load_model_format", "ONNX"));
    for (const Provider provider : options.providers) add_provider(settings.get(), provider);
    try {
        return handle_of(ort().ReleaseSession, ort().CreateSession, env, path.c_str(), settings.get());
    } catch (const std::runtime_error& error) {
        throw InputError(
            fmt::format("ONNX Runtime cannot load {}; copy it again, or export it with only the standard "
                        "operators and an opset that this runtime has. The runtime says: {}",
                        path, error.what()));
    }
}

class OnnxNetwork final : public Network {
public:
    explicit OnnxNetwork(OrtHandle<OrtSession> session) : session_(std::move(session)) {
        inputs = declared_tensors(session_.get(), ort().SessionGetInputCount, ort().SessionGetInputName,
                                  ort().SessionGetInputTypeInfo);
        outputs = declared_tensors(session_.get(), ort().SessionGetOutputCount, ort().SessionGetOutputName,
                                   ort().SessionGetOutputTypeInfo);
    }

    std::unique_ptr<NetworkCall> bind(std::vector<Tensor>& given, std::vector<Tensor>& taken) const override {
        return std::make_unique<OnnxCall>(session_.get(), given, taken);
    }

private:
    OrtHandle<OrtSession> session_;
};

}  // namespace

void require_runtime() {
    ort();
}

std::shared_ptr<const Network> load_network(const std::string& path, const NetworkOptions& options) {
    // The session's own threads take the priority of the one that makes it.
    auto session = std::async(std::launch::async, [&] {
        give_way_to_other_threads();
        return open_session(path, options);
    });
    return std::make_shared<OnnxNetwork>(session.get());
}

}  // namespace spectrad
