# Bash completion for perfint's programs. It reads their --help, so it knows whatever the installed version does.
# shellcheck shell=bash

# Prints the first word of each entry under the headings that match $1.
_perfint_entries() {
  awk -v heading="^($1)" '/^[^ ]/ { listed = $0 ~ heading } listed && /^  [^ ]/ { print $1 }'
}

# Prints a line for each option: its name, the name of its value or "-", and what the help says of it.
_perfint_options() {
  awk '/^ +-/ {
    sub(/[{]false[}]/, "")
    count = split($0, columns, /  +/); words = split(columns[2], word, /[ ,]+/)
    for (i = 1; i <= words && word[i] ~ /^-/; i++) continue
    for (j = 1; j < i; j++) print word[j], (i <= words ? word[i] : "-"), columns[count] }'
}

_perfint() {
  local program=${1/#\~/$HOME} current=$2 previous=$3 help commands='' choices='' value text index
  COMPREPLY=()
  help=$("$program" --help 2>/dev/null) || return
  commands=$(_perfint_entries 'Commands|Reports' <<<"$help")
  if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
  fi

  # What follows -- is another command's.
  for ((index = 1; index < COMP_CWORD; index++)); do
    [[ ${COMP_WORDS[index]} == -- ]] || continue
    if declare -F _command_offset >/dev/null; then _command_offset $((index + 1)); fi
    return
  done

  # Bash splits --format=json into three words.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  read -r _ value text < <(_perfint_options <<<"$help" | awk -v name="$previous" '$1 == name')
  if [[ ${value:--} != - ]]; then
    if [[ $value == *[a-z]\|[a-z]* && $value != *[[A-Z]* ]]; then
      choices=${value//|/ }
    elif [[ $text =~ ^([a-z]+,\ )*[a-z]+,?\ or\ [a-z]+ ]]; then
      choices=${BASH_REMATCH[0]/ or / }
    elif [[ $text == *formats\ below* ]]; then
      choices=$(_perfint_entries Formats <<<"$help")
    fi
  elif [[ $current == -* ]]; then
    choices=$(_perfint_options <<<"$help" | cut -d' ' -f1)
  elif ((COMP_CWORD == 1)); then
    choices=$commands
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices//,/}" -- "$current")
}

complete -o default -F _perfint perf-analyze perfint perfint-pack perfint-pheno perfint-sampler
