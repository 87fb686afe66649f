# Completion of hookrun for bash. The program itself knows what may come next: see hookrun-completion(1).
_hookrun() {
  local line=${COMP_LINE:0:COMP_POINT} words candidate prefix=
  read -ra words <<<"$line"
  [[ $line != *[[:blank:]] ]] || words+=("")

  # bash replaces only what follows an "=".
  local current=${words[${#words[@]} - 1]}
  [[ $current != *=* || $COMP_WORDBREAKS != *=* ]] || prefix=${current%=*}=

  COMPREPLY=()
  while IFS=$'\t' read -r candidate _; do
    if [[ $candidate == :files ]]; then
      compopt -o default 2>/dev/null
    else
      COMPREPLY+=("${candidate#"$prefix"}")
    fi
  done < <("${words[0]/#\~/$HOME}" __complete -- "${words[@]:1}" 2>/dev/null)
}
complete -F _hookrun hookrun
