//===- SshExecutor.cpp - Starts bench-run on a remote host ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The host's shell runs one fixed bootstrap script, which receives the runner
// unless it is cached, and starts it as a server. No user input reaches a
// shell. Uploaded files are named by the hash of their contents.
//
//===----------------------------------------------------------------------===//

#include "bench/Execution/SshExecutor.h"

#include "bench/Execution/MeasurementLock.h"
#include "bench/Runtime/Session.h"
#include "bench/Support/TempFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <format>
#include <sys/socket.h>
#include <unistd.h>

using namespace llvm;
using namespace bench;

/// Distinguishes the bootstrap script's replies from a login script's output.
static constexpr StringLiteral kReplyPrefix = "bench-opt reply: ";

/// The braces make the shell parse the whole script before it runs any of it.
/// After that the two sides alternate, so the shell never reads ahead.
static constexpr StringLiteral kBootstrapScript = R"sh({
reply() { printf '\nbench-opt reply: %s\n' "$1"; }
umask 077
trap '' XFSZ
directory=${XDG_CACHE_HOME:-$HOME/.cache}/bench-opt-remote
reply "$(uname -m)-$(uname -s | tr A-Z a-z)"
reply "$directory"
read -r name size || exit
if ! { mkdir -p "$directory" && chmod 700 "$directory" && cd "$directory"; }; then reply failed; exit; fi
if [ ! -x "$name" ]; then
  # The runner removes expired files, but on a full disk it cannot be stored.
  if df -Pk . 2>/dev/null | { read -r _ && read -r _ _ _ free _ && [ "$free" -le $((size / 1024 + 64)) ]; }; then
    find . -type f -mmin +60 -exec rm -f {} +
  fi
  reply missing
  head -c "$size" >"partial-$$" && [ "$(wc -c <"partial-$$")" -eq "$size" ] &&
    chmod 700 "partial-$$" && mv "partial-$$" "$name" || { rm -f "partial-$$"; reply failed; exit; }
fi
reply starting
exec "./$name" --serve
}
)sh";

static std::string computeRemoteName(StringRef contents) {
  return toHex(BLAKE3::hash<16>(arrayRefFromStringRef(contents)),
               /*LowerCase=*/true);
}

Error SshExecutor::makeHostError(const Twine &prefix) const {
  return createStringError(prefix + " '" + hostName + "'");
}

Error SshExecutor::makeUploadError(const Twine &cause) const {
  return createStringError("cannot store a file in " + cacheDirectory +
                           " on '" + hostName + "': " + cause);
}

Error SshExecutor::checkConnection() const {
  return isClosed ? makeHostError("lost the connection to") : Error::success();
}

Error SshExecutor::spawnSsh() {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
    return errorCodeToError(errnoAsErrorCode());
  socketFd = sockets[0];
  // Without keepalive messages, an unresponsive network would hang the command.
  Expected<Subprocess> process =
      Subprocess::spawn({"ssh", "-T", "-oServerAliveInterval=10",
                         "-oRemoteCommand=none", "--", hostName, "sh"},
                        {.input = sockets[1], .output = sockets[1]});
  close(sockets[1]);
  if (!process)
    return createStringError("--remote needs OpenSSH's ssh: " +
                             toString(process.takeError()));
  sshProcess.emplace(std::move(*process));
  return Error::success();
}

SshExecutor::~SshExecutor() {
  // The server exits at the end of its input, and then ssh exits.
  close(socketFd);
  if (sshProcess)
    sshProcess->wait();
}

void SshExecutor::writeBytes(StringRef bytes) {
  // A failure is detected when reading the reply, which may give the cause.
  while (!bytes.empty()) {
    ssize_t count = sys::RetryAfterSignal(-1, ::send, socketFd, bytes.begin(),
                                          bytes.size(), MSG_NOSIGNAL);
    bytes = bytes.drop_front(count < 0 ? bytes.size() : count);
  }
}

bool SshExecutor::readBytes(void *buffer, size_t size) {
  for (auto *next = static_cast<char *>(buffer); size > 0 && !isClosed;) {
    ssize_t count = sys::RetryAfterSignal(-1, ::read, socketFd, next, size);
    isClosed = count <= 0;
    next += std::max<ssize_t>(count, 0);
    size -= count;
  }
  return !isClosed;
}

std::string SshExecutor::readScriptReply() {
  std::string line;
  for (char character = 0; readBytes(&character, 1);) {
    if (character != '\n')
      line += character;
    else if (line.starts_with(kReplyPrefix))
      return line.substr(kReplyPrefix.size());
    else
      line.clear();
  }
  return "";
}

Expected<std::unique_ptr<SshExecutor>>
SshExecutor::connect(std::string hostName) {
  auto executor = std::make_unique<SshExecutor>();
  executor->hostName = std::move(hostName);
  if (Error error = executor->spawnSsh())
    return error;
  executor->writeBytes(kBootstrapScript);
  executor->triple = executor->readScriptReply();
  executor->cacheDirectory = executor->readScriptReply();
  if (executor->isClosed)
    return executor->makeHostError("ssh could not open a shell on");
  return executor;
}

Error SshExecutor::startServer(const std::string &runner) {
  runnerPath = runner;
  if (Error error = getLockTimeoutSeconds().moveInto(lockTimeoutSeconds))
    return error;
  auto file = mapFile(runner);
  if (!file)
    return file.takeError();
  StringRef contents = (*file)->getBuffer();
  writeBytes(
      std::format("{} {}\n", computeRemoteName(contents), contents.size()));
  std::string reply = readScriptReply();
  if (reply == "missing") {
    writeBytes(contents);
    reply = readScriptReply();
  }
  if (reply == "failed")
    return makeUploadError(
        "its disk is full, or the directory is not writable");
  if (reply != "starting" || !receiveReply())
    return makeHostError("the runner did not start on");
  sendFrame(remote::Kind::SetLockTimeout, "",
            static_cast<uint64_t>(lockTimeoutSeconds * 1000));
  return Error::success();
}

void SshExecutor::sendFrame(remote::Kind kind, StringRef payload,
                            uint64_t number) {
  remote::Frame frame{kind, number, payload.size()};
  writeBytes({reinterpret_cast<const char *>(&frame), sizeof(frame)});
  writeBytes(payload);
}

std::optional<remote::Frame> SshExecutor::receiveReply(std::string *output) {
  constexpr uint64_t kMaxFrameBytes = 1 << 20;
  for (remote::Frame frame = {}; readBytes(&frame, sizeof(frame));) {
    if (frame.kind != remote::Kind::Output)
      return frame;
    isClosed = frame.bytes > kMaxFrameBytes;
    std::string payload(isClosed ? 0 : frame.bytes, '\0');
    if (readBytes(payload.data(), payload.size()) && output)
      *output += payload;
  }
  return std::nullopt;
}

Error SshExecutor::storeIfMissing(StringRef name, StringRef contents) {
  sendFrame(remote::Kind::QueryFile, name);
  std::optional<remote::Frame> reply = receiveReply();
  if (reply && reply->kind == remote::Kind::Missing) {
    sendFrame(remote::Kind::StoreFile, contents);
    reply = receiveReply();
  }
  if (reply && reply->kind != remote::Kind::Done)
    return makeUploadError(sys::StrError(static_cast<int>(reply->number)));
  return checkConnection();
}

Expected<std::string> SshExecutor::uploadFile(const std::string &path) {
  auto file = mapFile(path);
  if (!file)
    return file.takeError();
  std::string remoteName = computeRemoteName((*file)->getBuffer());
  if (Error error = storeIfMissing(remoteName, (*file)->getBuffer()))
    return error;
  return "./" + remoteName;
}

Error SshExecutor::uploadNamedFiles(ArrayRef<std::string> paths) {
  // The queries of a batch share one round trip. Their replies must fit in the
  // connection's buffers.
  constexpr size_t kBatchSize = 256;
  std::vector<StringRef> missingPaths;
  for (; !paths.empty();
       paths = paths.drop_front(std::min(kBatchSize, paths.size()))) {
    for (StringRef path : paths.take_front(kBatchSize))
      sendFrame(remote::Kind::QueryFile, sys::path::filename(path));
    for (StringRef path : paths.take_front(kBatchSize))
      if (auto reply = receiveReply();
          reply && reply->kind == remote::Kind::Missing)
        missingPaths.push_back(path);
  }
  for (StringRef path : missingPaths) {
    auto file = mapFile(path);
    if (!file)
      return file.takeError();
    if (Error error =
            storeIfMissing(sys::path::filename(path), (*file)->getBuffer()))
      return error;
  }
  return checkConnection();
}

Expected<ProcessResult> SshExecutor::run(RunRequest request,
                                         bool usesGpuSession,
                                         unsigned timeoutSeconds) {
  auto arguments = request.toArgv<std::vector<std::string>>();
  if (usesGpuSession)
    arguments.insert(arguments.begin(), runtime::kSessionOption);
  sendFrame(remote::Kind::Run, join(arguments, StringRef("\0", 1)) + '\0',
            timeoutSeconds);
  ProcessResult result;
  std::optional<remote::Frame> reply = receiveReply(&result.output);
  // After a disconnection, the caller keeps the output that has arrived.
  if (!reply)
    return result;
  auto number = static_cast<int>(reply->number);
  if (reply->kind == remote::Kind::Failed)
    return makeHostError(sys::StrError(number) + ": cannot start a runner on");
  if (reply->kind == remote::Kind::LockTimedOut)
    return makeLockTimeoutError("the lock on '" + hostName + "'",
                                lockTimeoutSeconds);
  if (reply->kind == remote::Kind::TimedOut)
    result.status.cause = ProcessStatus::TimedOut;
  else
    result.status = ProcessStatus::fromWaitStatus(number);
  return result;
}
