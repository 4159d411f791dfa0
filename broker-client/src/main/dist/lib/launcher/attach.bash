# shellcheck shell=bash source-path=SCRIPTDIR disable=SC2154
# `attach -- PYTHON [FLAGS] SCRIPT`, which only the hook calls. It is `run` for a Python that has started already: the
# variables are printed, and a watcher takes the place of the supervisor.
# `stand-in -- JULIA ARG...`, which only lib/julia/start calls, joins an outer run in the same way, and becomes Julia.

_cb_outer='' _cb_seconds_without_sharing=300

_cb_attach() {
  local _cb_fields
  if [[ $1 == attach ]]; then read -r _cb_task _cb_parent <<<"$COMPILE_BROKER_HOOK_PROCESS"; else _cb_tell_the_outer_run; fi
  _cb_read_options "$@"
  _cb_starter=$_cb_task
  _cb_find_step
  if _cb_can_name_this_folder; then
    if _cb_join_the_outer_run; then
      _cb_run "$@"
    elif [[ $COMPILE_BROKER_HOOK_CONTAINER ]]; then
      _cb_refuse "this container was started by an srun or mpirun inside 'broker-client run'." \
        "Put that first, as in: srun broker-client run -- apptainer exec ..."
    else
      # The workers of a pool may each be the first of their family to import a compiler.
      [[ $_cb_step || $1 != attach ]] || ! _cb_read_stat "$_cb_parent" || _cb_step=parent.$_cb_parent.${_cb_fields[19]}
      ! _cb_find_root || _cb_run "$@"
      while _cb_find_substitute_root; do _cb_run "$@"; done
    fi
  fi
  _cb_say "${_cb_problem[@]}"
  _cb_fail_open "$@"
}

# The Pythons that one `run` starts share their verdicts as the ranks of a step do. Those of a new step are apart.
_cb_join_the_outer_run() {
  local _cb_folder=$COMPILE_BROKER_HOOK_OUTER
  [[ -O $_cb_folder/report && ! -e $_cb_folder/ended ]] || return
  [[ ! $_cb_step || $_cb_folder == */steps/"$_cb_step"/* || ($_cb_step == mpi.* && $_cb_folder == */steps/mpi.*) ]] || return
  _cb_root=${_cb_folder%/steps/*}
  [[ ! $COMPILE_BROKER_LOCAL || $COMPILE_BROKER_LOCAL -ef ${_cb_root%/*} ]] && _cb_is_private "$_cb_root" || return
  # It outlives all of the run's Pythons, and unlike one in a container it has a pid that is valid here.
  _cb_starter=$COMPILE_BROKER_HOOK_SUPERVISOR _cb_outer=$_cb_folder
  _cb_step=${_cb_folder##*/steps/}/attached
}

# The end of the output shows the hook that this shell has left.
_cb_answer_the_hook() {
  local _cb_export
  # Whoever reads the program's stderr must not wait for the watcher.
  exec 2>/dev/null
  _cb_scratch=${_cb_folder:-$_cb_scratch}
  # shellcheck source=supervise.bash
  . "$_cb_lib/launcher/supervise.bash"
  if [[ $_cb_role == supervise ]]; then _cb_start_watcher; elif [[ ! $_cb_folder ]]; then _cb_expire_verdict; fi
  for _cb_export in "${_cb_exports[@]}"; do printf '%s\0' "${_cb_export/%@pid@/$BASHPID}"; done
  exit 0
}

# Each Python of a loop would otherwise wait for a silent broker in turn. It may come back, so a later one asks again.
_cb_expire_verdict() {
  local _cb_now
  printf -v _cb_now '%(%s)T' -1
  echo "printf -v _cb_now '%(%s)T' -1; ((_cb_now < $((_cb_now + _cb_seconds_without_sharing))))" >>"$_cb_scratch/verdict"
}

# A parent may be a login shell, which lives for months. Its next Python should hear the broker's news.
_cb_retire_verdict() {
  [[ $_cb_step == parent.* ]] || return
  _cb_tool rm -f -- "$_cb_scratch/verdict"
  _cb_tool find "$_cb_step_folder" -maxdepth 2 -name ended -mtime +0 -printf '%h\0' | _cb_tool xargs -0r rm -rf --
}

# A later Python may follow the same verdict. The run has one watcher at a time, which locks the pipe that it naps on.
_cb_start_watcher() {
  local _cb_stderr _cb_node _cb_seconds=0 _cb_summary=$_cb_scratch/summary.$BASHPID
  [[ ! -e $_cb_scratch/ended ]] || _cb_seconds=10
  exec {_cb_answers}<>"$_cb_scratch/answers" {_cb_asks}</dev/null || return
  _cb_tool flock -w "$_cb_seconds" "$_cb_answers" || return
  exec {_cb_stderr}>>"$_cb_summary" && _cb_tool flock "$_cb_stderr" || return
  if [[ -e $_cb_scratch/ended ]]; then
    read -r _cb_node <"$_cb_scratch/report"
    echo "$_cb_node" >"$_cb_scratch/report"
    _cb_tool rm -f -- "$_cb_scratch"/{ended,messages}
  fi
  if [[ $COMPILE_BROKER_HOOK_CONTAINER ]]; then
    # The watcher starts the agent for all of the container's processes, so it stays as long as the outer run.
    printf '' >"$_cb_scratch/container"
  else
    _cb_exports+=("COMPILE_BROKER_HOOK_ENDS=$_cb_summary")
  fi
  _cb_watch </dev/null >/dev/null &
  printf '%s\n' "command $!" hook >>"$_cb_scratch/report"
}

_cb_watch() {
  local _cb_was_signalled
  _cb_catch_signals
  cd / || :
  until _cb_has_ended; do
    if [[ -e $_cb_scratch/wanted ]]; then
      _cb_launch_agent '' 1
      _cb_tool rm -f -- "$_cb_scratch/wanted"
    fi
    _cb_nap
  done
  _cb_was_signalled=$_cb_caught
  _cb_await_fetch
  if [[ -f $_cb_scratch/start ]]; then _cb_retire_verdict; elif [[ ! $_cb_folder ]]; then _cb_expire_verdict; fi
  echo "$_cb_status" >"$_cb_scratch/ended"
  _cb_wind_up
}

# Sets _cb_status. A Python that ends without a word may have crashed, which only an outer run's status can show.
_cb_has_ended() {
  [[ -s $_cb_scratch/ended ]] && read -r _cb_status <"$_cb_scratch/ended" && return
  if [[ $_cb_outer && -s $_cb_outer/ended ]] && read -r _cb_status <"$_cb_outer/ended"; then
    # Its script may have gone on regardless. Only a container's Pythons never say a word.
    [[ $_cb_status != 0 || $COMPILE_BROKER_HOOK_CONTAINER ]] || _cb_status=1
    return 0
  fi
  _cb_status=1
  [[ ! -d $_cb_scratch ]] || ! kill -0 "$_cb_starter"
}
