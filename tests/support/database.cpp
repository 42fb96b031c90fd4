#include "support/database.hpp"

#include <csignal>
#include <stdexcept>
#include <thread>

#include <mortise/text.hpp>

#include "support/waiting.hpp"

namespace mortise::test {
namespace {

using Command = std::vector<std::string>;

std::string postgresProgram(const std::string& name) {
  return MORTISE_POSTGRES_BIN "/" + name;
}

/// The command, made to end with the test. PostgreSQL refuses to run as root.
Command confined(const Command& command) {
  Command whole{"setpriv", "--pdeathsig=QUIT"};
  if (::geteuid() == 0) whole.emplace_back("--reuid=nobody");
  whole.insert(whole.end(), command.begin(), command.end());
  return whole;
}

std::string outputOf(const Command& command, const std::filesystem::path& folder) {
  const Finished finished = runProgram(command, {.folder = folder});
  if (finished.status != 0) throw std::runtime_error(join(command, " ") + ": " + finished.err);
  return std::string(trim(finished.out));
}

}  // namespace

Database::Database() {
  if (::geteuid() == 0) outputOf({"chown", "nobody", "."}, folder_.path());
  outputOf(confined({postgresProgram("initdb"), "--no-sync", "--no-locale", "--auth=trust",
                     "--username=mortise", "data"}),
           folder_.path());
  start();
}

std::string Database::url() const {
  return "postgresql://mortise@/postgres?host=" + folder_.path().string();
}

std::string Database::startPooler() {
  const std::string socket_folder = folder_.path();
  folder_.write("users", R"("mortise" "")");
  folder_.write(
      "pooler.ini",
      "[databases]\npostgres = host=" + socket_folder +
          "\n[pgbouncer]\nunix_socket_dir = " + socket_folder +
          "\nlisten_port = 6432\npool_mode = transaction\nauth_type = trust\nauth_file = users\n");
  pooler_.emplace(confined({"/usr/sbin/pgbouncer", "--quiet", "pooler.ini"}),
                  ProgramOptions{.folder = folder_.path()});
  if (!eventually([&] { return exists(folder_.path() / ".s.PGSQL.6432"); }))
    throw std::runtime_error("PgBouncer did not start");
  return url() + "&port=6432";
}

void Database::crash() {
  if (!server_) return;
  server_->signal(SIGQUIT);
  server_->finish();
  server_.reset();
}

void Database::start() {
  // With no sync it still survives its own crash, though not the machine's.
  server_.emplace(confined({postgresProgram("postgres"), "-D", "data", "-k", folder_.path(),
                            "--listen_addresses=", "--fsync=off", "--logging_collector=on"}),
                  ProgramOptions{.folder = folder_.path()});
  for (int tries = 0; tries < 1000; ++tries) {
    if (runProgram({postgresProgram("pg_isready"), "--dbname", url()}).status == 0) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
  }
  throw std::runtime_error("PostgreSQL did not start");
}

std::string Database::ask(const std::string& sql) const {
  return outputOf({postgresProgram("psql"), "-XAtq", "--command", sql, url()}, folder_.path());
}

}  // namespace mortise::test
