#include "tools/monitor/exchange.hpp"

#include <cmath>
#include <cstdlib>

#include "daemon/common/errors.hpp"
#include "daemon/common/text.hpp"

namespace spectrad::monitor {

std::string Request::text(const std::string& name) const {
    const auto found = query.find(name);
    return found == query.end() ? "" : found->second;
}

std::optional<std::uint64_t> Request::whole_number(const std::string& name) const {
    const std::string digits = text(name);
    if (digits.empty()) return std::nullopt;
    if (digits.size() > 18 || digits.find_first_not_of("0123456789") != std::string::npos) {
        throw InputError(name + " must be a whole number, from 0.");
    }
    return std::stoull(digits);
}

std::optional<double> Request::number(const std::string& name) const {
    const std::string digits = text(name);
    if (digits.empty()) return std::nullopt;
    char* end = nullptr;
    const double value = std::strtod(digits.c_str(), &end);
    if (*end != '\0' || !std::isfinite(value)) throw InputError(name + " must be a number.");
    return value;
}

Response answer_with(const std::function<Response()>& work) {
    try {
        return work();
    } catch (const InputError& error) {
        return {400, printable(error.what()) + "\n"};
    } catch (const std::exception& error) {
        return {500, printable(explain(error)) + "\n"};
    }
}

}  // namespace spectrad::monitor
