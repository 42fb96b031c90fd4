# shellcheck shell=bash
# The Debian 12 packages that each script needs, and how to install them. Source this file.
# shellcheck disable=SC2034 # the scripts that source it use the lists

build_packages=(
  g++ cmake ninja-build pkg-config ccache
  libcctz-dev libjs-marked libmd4c-dev libseccomp-dev libssl-dev tzdata
  libboost1.81-dev libcli11-dev libcurl4-openssl-dev libedit-dev libfmt-dev libidn2-dev
  libpcre2-dev libpq-dev libprotozero-dev libspdlog-dev libsqlite3-dev libtomlplusplus-dev
  libuchardet-dev libxml2-dev libpoppler-cpp-dev libstemmer-dev libutf8proc-dev poppler-data
  libarchive-dev libgmime-3.0-dev libmozjs-102-dev libyaml-dev libzip-dev
)
test_packages=(libgmock-dev libgtest-dev librapidcheck-dev libssl-dev postgresql python3-venv)
test_packages+=(clang-19 libc++-19-dev libc++abi-19-dev make python3) # for using an installed tree
test_packages+=(pgbouncer) # for a store behind a pooler
test_packages+=(curl jq openssl) # for the manual's examples
test_packages+=(chromium chromium-driver)
fuzz_packages=(clang-19 libclang-rt-19-dev llvm-19) # the last names the lines of a stack trace
lint_packages=(clang-format-19 clang-tidy-22 python3 python3-venv shellcheck)
quickstart_packages=(ca-certificates curl)

# Debian 12's default Boost is too old. Later systems have a newer one, and no 1.81.
if ! grep -qs '^VERSION_CODENAME=bookworm' /etc/os-release; then
  build_packages=("${build_packages[@]/libboost1.81-dev/libboost-dev}")
fi

# Installs those of the given packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt here. If the next step fails, install your system's equivalents of:" >&2
    echo "  $*" >&2
    return
  fi

  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing with apt: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
