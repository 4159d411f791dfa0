# shellcheck shell=bash disable=SC2154
# The leading rank stays as its command's parent, to sum up the run and to keep the step alive until the agent
# has published. To whoever started it, this shell must look like the command itself.

# shellcheck source-path=SCRIPTDIR source=report.bash
. "$_cb_lib/launcher/report.bash"

_cb_signals=(HUP INT QUIT ABRT USR1 USR2 PIPE ALRM TERM CONT URG XCPU XFSZ VTALRM PROF WINCH IO PWR)
_cb_caught='' _cb_asks='' _cb_answers='' _cb_child='' _cb_bell='' _cb_naps_as_a_zombie=0
_cb_polls_of_a_short_command=500
# In naps. An agent that still listens serves other ranks, which stay for it themselves.
_cb_naps_for_other_ranks=40 _cb_naps_for_publishing=6000

_cb_catch_signals() {
  local _cb_signal
  _cb_caught=''
  for _cb_signal in "${_cb_signals[@]}"; do
    # shellcheck disable=SC2064 # The name is meant to be expanded now.
    trap "_cb_caught+=' $_cb_signal '" "$_cb_signal"
  done
}

# A sibling of the command. A signal that reaches it too was sent to the whole group or step, so the
# command has it already. It also kills the command if the supervisor is killed, as SIGKILL cannot be passed on.
_cb_witness() {
  local _cb_line _cb_ward=''
  _cb_catch_signals
  while :; do
    if read -r -t "$_cb_forever" _cb_line; then
      _cb_ward=$_cb_line
      echo "$_cb_caught" >&"$_cb_answers"
      _cb_caught=''
    elif (($? <= 128)); then
      break
    fi
  done
  [[ ! $_cb_ward ]] || kill -KILL "$_cb_ward"
}

# Adds to _cb_witnessed the signals that the witness has had since it was last asked.
_cb_ask_witness() {
  local _cb_line
  echo "$_cb_child" >&"$_cb_asks"
  IFS= read -r -t 5 -u "$_cb_answers" _cb_line
  _cb_witnessed+=$_cb_line
}

# Bash's `wait` can hang among traps, so everything polls, on a pipe that is silent unless asked. It must not poll faster:
# if the time is up before its `read` has begun, bash 5.2 blocks signals at random, and for good.
_cb_nap() { read -r -t 0.05 -u "${1:-$_cb_answers}" _cb_nothing; }

# A zombie has no root, which is far cheaper to ask than its state. It can be collected only once its other threads have ended.
_cb_command_is_a_zombie() {
  local _cb_fields
  [[ ! -e /proc/$_cb_child/root ]] && _cb_read_stat "$_cb_child" && [[ ${_cb_fields[0]}${_cb_fields[17]} == Z1 ]]
}

# Ends the supervisor's nap as a short command ends. It needs no signals, so it may poll fast.
_cb_ring_at_the_end() {
  local _cb_polls=0
  trap '' "${_cb_signals[@]}"
  exec {_cb_asks}>&- {_cb_answers}>&- {_cb_stderr}>&-
  while kill -0 "$_cb_child" && ! _cb_command_is_a_zombie; do
    ((++_cb_polls < _cb_polls_of_a_short_command)) || return
    read -r -t 0.004 -u "$_cb_bell" _cb_nothing
  done
  echo >&"$_cb_bell"
}

# Should bash have blocked SIGCHLD, the command stays a zombie.
_cb_command_runs() {
  kill -0 "$_cb_child" || return
  ! { _cb_command_is_a_zombie && ((++_cb_naps_as_a_zombie > 1)); }
}

_cb_forward_signals() {
  local _cb_signal _cb_pending
  _cb_nap # A scheduler signals a step's processes one by one.
  _cb_ask_witness
  _cb_pending=$_cb_caught _cb_caught=''
  for _cb_signal in $_cb_pending; do
    _cb_was_signalled+=" $_cb_signal "
    [[ $_cb_witnessed == *" $_cb_signal "* ]] || kill -s "$_cb_signal" "$_cb_child"
  done
  _cb_witnessed=''
}

_cb_has_agent() {
  [[ -e $_cb_scratch/lock ]] || return
  _cb_tool flock -n "$_cb_scratch/lock" true
  (($? == 1))
}

_cb_await_agent() {
  local _cb_naps=0 _cb_listening=0
  while [[ ! $_cb_caught =~ HUP|INT|TERM ]] && ((++_cb_naps < _cb_naps_for_publishing)) && _cb_has_agent; do
    [[ ! -S $_cb_scratch/socket ]] || ((++_cb_listening < _cb_naps_for_other_ranks)) || return
    _cb_nap
  done
}

# For what no agent has seen: a crash, a compiler that has only a folder, files to stage, or the work of an agent that
# was killed.
_cb_publish_the_rest() {
  [[ ($_cb_is_unpublished || -s $_cb_scratch/opened) && -f $_cb_scratch/start && ! $_cb_caught =~ HUP|INT|TERM ]] || return
  _cb_launch_agent "$_cb_status"
  _cb_await_agent
}

# Takes the command's status, if it has ended, and how many seconds to wait for the lock.
_cb_launch_agent() {
  {
    _cb_tool flock -w "${2:-0}" 0
    (($? == 1)) || /bin/bash -p "$_cb_scratch/start" "$1" {_cb_asks}>&- {_cb_answers}>&- {_cb_stderr}>&-
  } <>"$_cb_scratch/lock"
}

# The command may have started before the fetch, which other ranks still need.
_cb_await_fetch() {
  while [[ -e $_cb_scratch/fetching && -e /proc/${_cb_java_pid:-0}/root && ! $_cb_was_signalled$_cb_caught =~ HUP|INT|TERM ]]; do
    _cb_nap
  done
}

_cb_wind_up() {
  _cb_await_fetch
  _cb_await_agent
  _cb_read_report
  _cb_mark_a_crash
  _cb_publish_the_rest
  _cb_sum_up 2>&"$_cb_stderr"
}

# A Python in a container cannot start the client, and leaves a request instead.
_cb_serve_containers() {
  local _cb_request
  for _cb_request in "$_cb_scratch"/visit.*/request; do
    [[ -f $_cb_request ]] || continue
    _cb_tool mv -- "$_cb_request" "$_cb_request.taken" || continue
    /bin/bash -p "$_cb_lib/launcher/container.bash" "${_cb_request%/*}" "${_cb_exports[@]}" 2>&"$_cb_stderr" \
      {_cb_asks}>&- {_cb_answers}>&- {_cb_stderr}>&- &
  done
}

# The watcher of a Python that was killed, or has crashed, waits to hear how the command ended.
_cb_await_attached_runs() {
  local _cb_summary _cb_naps=0
  echo "$_cb_status" >"$_cb_scratch/ended"
  for _cb_summary in "$_cb_scratch"/attached/*/summary.*; do
    while [[ -f $_cb_summary && ! $_cb_caught =~ HUP|INT|TERM ]] && ((++_cb_naps < _cb_naps_for_publishing)); do
      _cb_tool flock -n "$_cb_summary" true
      (($? == 1)) || break
      _cb_nap
    done
    [[ ! -s $_cb_summary ]] || printf '%s\n' "$(<"$_cb_summary")" >&"$_cb_stderr"
  done
}

_cb_start_command() {
  [[ -L /proc/self/fd/0 ]] || exec </dev/null
  (
    trap - INT QUIT
    exec {_cb_asks}>&- {_cb_answers}>&-
    { echo "command $BASHPID" >>"$_cb_scratch/report"; } 2>/dev/null
    _cb_obey "$@"
  ) <&0 &
  _cb_child=$!
}

# `wait` gives 128 + N both for signal N and for an exit with that status. Only `jobs` tells them apart.
_cb_collect_command() {
  local _cb_line
  _cb_fatal_signal=''
  LC_ALL=C jobs -l >"$_cb_scratch/jobs"
  wait "$_cb_child"
  _cb_status=$?
  while ((_cb_status > 128)) && read -r _cb_line; do
    [[ $_cb_line != *" $_cb_child "* || $_cb_line == *" Exit $_cb_status "* ]] || _cb_fatal_signal=$((_cb_status - 128))
  done <"$_cb_scratch/jobs"
}

_cb_supervise() {
  local _cb_stderr _cb_witnessed _cb_fatal_signal _cb_was_signalled=''
  # A cleaner may have come by during the build.
  [[ -p $_cb_scratch/asks && -p $_cb_scratch/answers && -p $_cb_scratch/bell ]] ||
    _cb_tool mkfifo -- "$_cb_scratch"/{asks,answers,bell} 2>/dev/null
  exec {_cb_answers}<>"$_cb_scratch/answers"
  _cb_witness <"$_cb_scratch/asks" >/dev/null 2>&1 &
  # Open for reading too, so that a witness that was killed raises no SIGPIPE here.
  exec {_cb_asks}<>"$_cb_scratch/asks"
  _cb_ask_witness
  _cb_catch_signals
  _cb_start_command "$@"
  # The command alone keeps its pipes open, and bash's own remarks on its children go nowhere.
  exec {_cb_stderr}>&2 </dev/null >/dev/null 2>&1
  _cb_ask_witness
  exec {_cb_bell}<>"$_cb_scratch/bell"
  _cb_ring_at_the_end &

  while _cb_command_runs; do
    [[ ! $_cb_caught ]] || _cb_forward_signals
    _cb_serve_containers
    _cb_nap "$_cb_bell"
  done
  _cb_collect_command
  _cb_child=''
  _cb_ask_witness
  _cb_was_signalled+=$_cb_caught _cb_caught=''
  _cb_await_attached_runs
  _cb_wind_up
  _cb_drop_scratch
  _cb_end_as_the_command_did
}

_cb_end_as_the_command_did() {
  trap - "${_cb_signals[@]}"
  [[ $_cb_fatal_signal ]] || exit "$_cb_status"
  ulimit -c 0
  kill -n "$_cb_fatal_signal" $$
  # Bash itself never dies of SIGQUIT.
  [[ ! -x /bin/kill ]] || exec /bin/kill -s "$_cb_fatal_signal" $$
  exit "$_cb_status"
}
