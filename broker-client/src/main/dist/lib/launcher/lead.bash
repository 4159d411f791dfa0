# shellcheck shell=bash source-path=SCRIPTDIR disable=SC2154
# What bin/broker-client does when no verdict is at hand: one rank of the node starts Java.

# shellcheck source=root.bash
. "$_cb_lib/launcher/root.bash"

# Not before it is needed: a rank that only waits should leave the shared filesystem alone.
_cb_load_the_rest() {
  # shellcheck source=java.bash
  . "$_cb_lib/launcher/java.bash"
  # shellcheck source=supervise.bash
  . "$_cb_lib/launcher/supervise.bash"
}

# As long as the broker lets anyone hold a lease by default.
_cb_lock_seconds=7200 _cb_unannounced_seconds=60
# A `read` with no timeout of its own would take the user's TMOUT.
_cb_forever=2000000
_cb_scratch='' _cb_starter='' _cb_options_end=''

_cb_say() {
  local _cb_text="broker-client: $1"
  [[ ! $2 ]] || _cb_text+=$'\n'"               $2"
  printf '%s\n' "$_cb_text" >&2
}

# A job's PATH may lack the system's own programs, and starts on the shared filesystem.
_cb_tool() {
  if [[ -x /usr/bin/$1 ]]; then LD_LIBRARY_PATH='' "/usr/bin/$1" "${@:2}"; else PATH=/bin:$PATH command "$@"; fi
}

_cb_main() {
  [[ $2 != -h && $2 != --help ]] || { _cb_load_the_rest && _cb_java "$@"; }
  case $1 in
    run)
      _cb_read_options "$@"
      _cb_starter=$$
      _cb_tell_the_outer_run
      if _cb_can_name_this_folder; then
        ! _cb_find_root || _cb_run "$@"
        while _cb_find_substitute_root; do _cb_run "$@"; done
      fi
      _cb_say "${_cb_problem[@]}"
      _cb_fail_open "$@"
      ;;
    attach | stand-in)
      # shellcheck source=attach.bash
      . "$_cb_lib/launcher/attach.bash"
      _cb_attach "$@"
      ;;
    fetch | env | publish | clean)
      # What a shell has exported since its start does not show in /proc.
      [[ ! $COMPILE_BROKER_CACHE ]] || _cb_starter=$PPID
      if ! { [[ $1 == clean ]] || _cb_can_name_this_folder; } || ! _cb_find_root || { [[ $_cb_step ]] && ! _cb_take_the_lead "$@"; }; then
        _cb_say "${_cb_problem[@]}"
        exit 2
      fi
      [[ $1 != fetch ]] || _cb_warn_of_logouts
      _cb_load_the_rest
      [[ $_cb_step ]] || _cb_java "$@"
      _cb_start_java '' "$@"
      wait "$_cb_java_pid"
      exit
      ;;
    *)
      # Its path is part of some keys. A command that needs more of it says so itself.
      [[ $1 =~ ^(probe|status|list|pin|unpin|remove|init|completion|-.*)$ ]] || _cb_find_root
      _cb_load_the_rest
      # A script with `set -e` must reach its run, which may do without Java.
      if [[ $1 == broadcast && ! $_cb_java_program && " $* " != *" --strict "* ]]; then
        _cb_say "${_cb_java_problem[@]}"
        exit 0
      fi
      _cb_java "$@"
      ;;
  esac
}

# A run around this one would otherwise say that nothing was shared.
_cb_tell_the_outer_run() {
  [[ ! -O $COMPILE_BROKER_HOOK_OUTER/report ]] || echo hook >>"$COMPILE_BROKER_HOOK_OUTER/report"
} 2>/dev/null

# Finds where run's options end and CMD begins. Java takes this shell's word for it, so CMD is the same with or without Java.
_cb_read_options() {
  local _cb_words=$#
  _cb_strict='' _cb_runtimes='' _cb_recipe=''
  shift
  while [[ $1 == -?* ]]; do
    case $1 in
      --) shift && break ;;
      --strict | --strict=[Tt]*) _cb_strict=yes ;;
      --strict=* | --gpu | --gpu=* | --cache-all | --cache-all=* | --project-scope | --project-scope=*) ;;
      *)
        # Java explains an option that it does not know, and the help.
        [[ ${1%%=*} =~ ^--(recipe|runtime|source|build|interpreter|env|version|stage|library|wait)$ ]] || set --
        local _cb_option=${1%%=*} _cb_value=${1#*=}
        [[ $1 == *=* ]] || { shift && _cb_value=$1; }
        [[ $_cb_option != --runtime ]] || _cb_runtimes+=$_cb_value
        [[ $_cb_option != --recipe ]] || _cb_recipe=${_cb_value/#\~\//$HOME/}
        ;;
    esac
    shift
  done
  _cb_options_end=$((_cb_words - $#))
}

# In a UTF-8 locale, a dot matches no byte that is not part of a character.
_cb_can_name_this_folder() {
  [[ $PWD == *[![:ascii:]]* ]] || return 0
  local LC_ALL=C.UTF-8
  [[ $PWD =~ ^.*$ ]] || _cb_refuse "the path $PWD is not UTF-8, so Java cannot open it." "Rename the folder."
} 2>/dev/null

_cb_await_the_lock() {
  _cb_tool flock -w "$_cb_unannounced_seconds" "$_cb_lock" 2>/dev/null
  # Only 1 means that another has it. Java says what is wrong with a filesystem that cannot lock.
  (($? == 1)) || return 0
  ! _cb_is_first_to_say waiting || _cb_say "waiting up to 2 h for this node's leading rank to make the cache ready."
  _cb_tool flock -w "$_cb_lock_seconds" "$_cb_lock" ||
    _cb_say "this node's leading rank has not finished, so this rank goes on by itself."
}

# Returns with the step's lock and a scratch folder, unless another rank has led in the meantime.
_cb_take_the_lead() {
  _cb_step_folder=$_cb_root/steps/$_cb_step
  [[ -d $_cb_step_folder ]] || _cb_tool mkdir -p -- "$_cb_step_folder" 2>/dev/null
  if [[ $_cb_step && -d $_cb_step_folder ]] && { exec {_cb_lock}>>"$_cb_step_folder/lock"; } 2>/dev/null; then
    _cb_await_the_lock
    _cb_follow "$@"
    ((${#_cb_stale[@]} == 0)) || _cb_tool rm -f -- "${_cb_stale[@]}"
  fi
  _cb_scratch=$(_cb_tool mktemp -d -- "${_cb_step_folder%/}/XXXXXXXX" 2>/dev/null) || _cb_refuse_as_full || return
  [[ ! $_cb_step ]] || { printf '' >"$_cb_scratch/rank.$_cb_rank"; } 2>/dev/null || _cb_refuse_as_full
}

_cb_unlock() {
  [[ ! $_cb_lock ]] || exec {_cb_lock}>&-
  _cb_lock=''
}

_cb_drop_scratch() {
  [[ $_cb_step || ! $_cb_scratch ]] || _cb_tool rm -rf -- "$_cb_scratch"
}

# Returns only if the root has no room for the cache.
_cb_run() {
  if _cb_take_the_lead "$@" && [[ ! -e $_cb_step_folder/full ]] &&
    _cb_tool mkfifo -- "$_cb_scratch"/{asks,answers,bell} 2>/dev/null; then
    ((${#_cb_problem[@]} == 0)) || _cb_say "${_cb_problem[0]}" "This run uses $_cb_root instead. ${_cb_problem[1]}"
    _cb_warn_of_logouts
    _cb_load_the_rest
    _cb_run_as_leader "$@"
  fi
  # It spares the step's other ranks a JVM each. An empty file takes no block.
  [[ ! $_cb_step ]] || { printf '' >"$_cb_step_folder/full"; } 2>/dev/null
  _cb_unlock
  _cb_drop_scratch
  _cb_refuse_as_full
}

_cb_run_as_leader() {
  if [[ ! $_cb_java_program ]]; then
    _cb_say "${_cb_java_problem[@]}"
    _cb_fail_open "$@"
  fi
  _cb_start_java "$_cb_scratch/answers" "$@"
  if ! _cb_is_released <"$_cb_scratch/answers"; then
    wait "$_cb_java_pid"
    _cb_status=$?
  fi
  if [[ ! -f $_cb_scratch/verdict ]]; then
    ((_cb_status != 125)) || return
    _cb_say "Java ended with status $_cb_status before the cache was ready." \
      "Check that '$_cb_java_program' is Java 17 or later, and this job's limits on memory and processes."
    # shellcheck source=limits.bash
    . "$_cb_lib/launcher/limits.bash"
    _cb_limits_allow 24 1000000 32 || _cb_say "${_cb_limit_problem[@]}"
    _cb_fail_open "$@"
  fi
  # shellcheck disable=SC1091
  . "$_cb_scratch/verdict"
  _cb_unlock
  [[ $1 != attach ]] || _cb_obey "$@"
  [[ $_cb_role != supervise ]] || _cb_supervise "$@"
  _cb_drop_scratch
  _cb_obey "$@"
}

# Whether Java lets the command start before the fetch has ended. Stdout is the command's alone.
_cb_is_released() {
  local _cb_line
  while IFS= read -r -t "$_cb_forever" _cb_line; do
    [[ $_cb_line != released ]] || return 0
    printf '%s\n' "$_cb_line" >&2
  done
  return 1
}

_cb_fail_open() {
  _cb_unlock
  _cb_drop_scratch
  [[ $1 != attach ]] || { _cb_say "this Python runs without the cache, and nothing is shared." && exit 1; }
  # shellcheck source=fail-open.bash
  . "$_cb_lib/launcher/fail-open.bash"
  _cb_run_without_cache "${@:_cb_options_end+1}"
}
