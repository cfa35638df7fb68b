# Sourced by the scripts that install programs from conda-forge.

planx_tools=${PLANX_ENGINES:-${XDG_CACHE_HOME:-$HOME/.cache}/planx-engines}

# conda_prefix PACKAGE=VERSION [DEPENDENCY...] installs the package once, and prints the directory that holds it.
conda_prefix() {
  local prefix=$planx_tools/pkg/${1/=/-}
  if [[ ! -e $prefix.done ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "micromamba is not on PATH; it is needed to install $1 from conda-forge" >&2
      return 1
    fi
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" -c conda-forge --no-deps "$@" >&2 || return
    touch "$prefix.done"
  fi
  echo "$prefix"
}
