#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

/// Fixed messages with fields, on stderr. It keeps spdlog's headers out of every other file.
namespace burnin::log {

using Fields = std::initializer_list<std::pair<std::string_view, std::string_view>>;

void start(const std::string& level);
void debug(std::string_view message, Fields fields = {});
void info(std::string_view message, Fields fields = {});
void warn(std::string_view message, Fields fields = {});
void error(std::string_view message, Fields fields = {});

}  // namespace burnin::log
