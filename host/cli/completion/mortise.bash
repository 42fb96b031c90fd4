# shellcheck shell=bash
# The words come from the program, so they are never out of date. Anything else is a file.
_mortise() {
  local word=${COMP_WORDS[COMP_CWORD]} words
  if ((COMP_CWORD == 1)); then
    words=$("$1" --words 2>/dev/null)
  elif [[ $word == -* ]]; then
    words=$("$1" --words "${COMP_WORDS[1]}" 2>/dev/null)
  elif [[ $3 == new ]]; then
    words='tool retriever strategy policy agent'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _mortise mortise
