#include "daemon/store/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cctype>
#include <utility>

#include "daemon/common/errors.hpp"

namespace spectrad::storage {
namespace {

std::string uri_of(const std::string& path) {
    std::string uri = "file:";
    for (const unsigned char byte : path) {
        uri += std::isalnum(byte) != 0 ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02x}", byte);
    }
    return uri;
}

int finish_rows(sqlite3_stmt* statement) {
    sqlite3_reset(statement);
    return sqlite3_clear_bindings(statement);
}

}  // namespace

Database::Rows::Rows(const Database& database, sqlite3_stmt* statement)
    : database_(database), statement_(statement, finish_rows) {}

bool Database::Rows::next() {
    const int code = sqlite3_step(statement_.get());
    if (code != SQLITE_ROW && code != SQLITE_DONE) database_.check(code);
    return code == SQLITE_ROW;
}

bool Database::Rows::is_null(int column) const {
    return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
}

std::int64_t Database::Rows::integer(int column) const {
    return sqlite3_column_int64(statement_.get(), column);
}

double Database::Rows::real(int column) const {
    return sqlite3_column_double(statement_.get(), column);
}

std::string_view Database::Rows::bytes(int column) const {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
    return {data != nullptr ? data : "", static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Database::Database(std::string path, Access access) : path_(std::move(path)), connection_(nullptr, sqlite3_close) {
    const std::string uri = uri_of(path_) + (access == Access::read_frozen ? "?immutable=1" : "");
    const int mode = access == Access::write ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    sqlite3* connection = nullptr;
    const int code = sqlite3_open_v2(uri.c_str(), &connection, mode | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(connection);
    check(code);
    sqlite3_busy_timeout(connection, 2000);
    if (access != Access::write) return;
    // Someone who may not write in the folder can read only while the log's files are there.
    int persists = 1;
    sqlite3_file_control(connection, "main", SQLITE_FCNTL_PERSIST_WAL, &persists);
}

void Database::run_script(const std::string& sql) {
    check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::roll_back() noexcept {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Database::abandon() {
    sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

bool Database::has_moved() const {
    int has_moved = 0;
    sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return has_moved != 0;
}

sqlite3_stmt* Database::prepare(const std::string& sql) {
    if (const auto found = statements_.find(sql); found != statements_.end()) return found->second.get();
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr));
    statements_.emplace(sql, decltype(statements_)::mapped_type{statement, sqlite3_finalize});
    return statement;
}

std::int64_t Database::last_id() const {
    return sqlite3_last_insert_rowid(connection_.get());
}

void Database::check(int code) const {
    if (code == SQLITE_OK) return;
    const std::string cause = sqlite3_errmsg(connection_.get());
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) throw Damage(fmt::format("{} is damaged: {}", path_, cause));
    std::string more;
    const int error = sqlite3_system_errno(connection_.get());
    if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && error != 0) {
        more = " (" + errno_text(error) + ")";
    }
    if (code == SQLITE_FULL) more = "; free some space, or lower store.max_mb";
    if (code == SQLITE_BUSY) more = "; end the other program that is writing to it";
    throw std::runtime_error(fmt::format("cannot use {}: {}{}", path_, cause, more));
}

void Database::bind_integer(sqlite3_stmt* statement, int place, std::int64_t value) const {
    check(sqlite3_bind_int64(statement, place, value));
}

void Database::bind(sqlite3_stmt* statement, int place, double value) const {
    check(sqlite3_bind_double(statement, place, value));
}

void Database::bind(sqlite3_stmt* statement, int place, const std::string& text) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's own constant.
    check(sqlite3_bind_text64(statement, place, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Database::bind(sqlite3_stmt* statement, int place, Blob blob) const {
    check(sqlite3_bind_blob64(statement, place, blob.bytes.data(), blob.bytes.size(), SQLITE_STATIC));
}

}  // namespace spectrad::storage
