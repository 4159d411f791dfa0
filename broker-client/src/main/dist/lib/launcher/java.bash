# shellcheck shell=bash disable=SC2154
# Starts the client's JVM.

# shellcheck source-path=SCRIPTDIR source=choose-java.bash
. "$_cb_lib/launcher/choose-java.bash"
_cb_choose_java "$_cb_lib" || :

_cb_java_pid='' _cb_watched_pid='' _cb_ended=''

# Keeps the user's value, which Environment.java gives back to builds, and then changes it for the JVM.
_cb_replace_variable() {
  export "COMPILE_BROKER_LAUNCH_$1=${!1+=}${!1}"
  if (($# > 1)); then export "$1=$2"; else unset "$1"; fi
}

# Java takes the encoding of file names from the locale. Systems before 2017 have no C.UTF-8.
_cb_use_utf8() {
  local _cb_two_bytes=$'\xc3\xa9'
  _cb_replace_variable LC_ALL C.UTF-8
  ((${#_cb_two_bytes} == 1)) || LC_ALL=en_US.UTF-8
} 2>/dev/null

# Replaces this shell.
_cb_java() {
  # Not HOSTTYPE, which tcsh exports with a value of its own.
  local _cb_name _cb_options=() _cb_native=$_cb_lib/native/${BASH_VERSINFO[5]%%-*}
  if [[ ! $_cb_java_program ]]; then
    _cb_say "${_cb_java_problem[@]}"
    exit 2
  fi
  [[ ! $_cb_java_archive ]] || _cb_options+=("$_cb_java_archive")
  [[ ! -t 2 || $TERM == dumb ]] || _cb_options+=(-Dlauncher.terminal=yes)

  for _cb_name in JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS OLDPWD; do
    _cb_replace_variable "$_cb_name"
  done
  _cb_replace_variable MALLOC_ARENA_MAX 1
  # Before glibc 2.37, the loader would look in twice as many of the install's folders for each library.
  _cb_replace_variable LD_HWCAP_MASK 0
  _cb_replace_variable PWD "$PWD"
  _cb_use_utf8
  # Where a job has no PATH, Java must search the one that bash has made up.
  export PATH
  cd -P -- "$_cb_lib" || exit 2
  exec "$_cb_java_program" @client.options "${_cb_options[@]}" \
    "-Djna.boot.library.path=$_cb_native" "-DZstdNativePath=$_cb_native/libzstd-jni.so" \
    "-Dlauncher.uid=$EUID" "-Dlauncher.pid=$_cb_watched_pid" \
    "-Dlauncher.commandAt=$_cb_options_end" "-Dlauncher.starter=$_cb_starter" \
    "-Dlauncher.root=$_cb_root" "-Dlauncher.substitute=${_cb_problem[0]:+yes}" \
    "-Dlauncher.step=$_cb_step" "-Dlauncher.scratch=$_cb_scratch" \
    "-Dlauncher.agentOf=$_cb_agent_of" "-Dlauncher.ended=$_cb_ended" \
    "-Dlauncher.problem=${_cb_problem[0]}" "-Dlauncher.fix=${_cb_problem[1]}" \
    org.compilebroker.client.cli.ClientMain "$@"
}

# As a child that ends when this shell does: _cb_start_java STDOUT WORD...
_cb_start_java() {
  (
    [[ ! $1 ]] || exec >"$1"
    # Bash would leave these ignored in a background child, and so in its build.
    trap - INT QUIT
    [[ ! $_cb_lock ]] || exec {_cb_lock}>&-
    _cb_watched_pid=$$
    _cb_java "${@:2}"
  ) </dev/null &
  _cb_java_pid=$!
}
