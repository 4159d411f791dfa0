# shellcheck shell=bash disable=SC2034
# Which Java the two commands run on. The choice starts no JVM.

# Sets _cb_java_program to an absolute path, or else _cb_java_problem to a cause and its fix: _cb_choose_java LIB
# _cb_java_archive is an option that must follow the command's own, or is empty.
_cb_choose_java() {
  local _cb_fix='Set COMPILE_BROKER_JAVA to the java of a Java 17 or later.' _cb_obstacle _cb_candidate
  _cb_java_program='' _cb_java_archive='' _cb_java_problem=()
  if [[ ${COMPILE_BROKER_JAVA:-} ]]; then
    if ! _cb_locate_java "$COMPILE_BROKER_JAVA"; then
      _cb_java_problem=("cannot run '$COMPILE_BROKER_JAVA'." "$_cb_fix")
    elif [[ $_cb_candidate -ef $1/java/bin/java || ! -f ${_cb_candidate%/bin/java}/release ]]; then
      # A script around a Java is taken on trust, since to ask it might be to start a JVM.
      _cb_java_program=$_cb_candidate
    elif ! _cb_take_if_recent "$1"; then
      _cb_java_problem=("'$COMPILE_BROKER_JAVA' is not a Java 17 or later that runs on this host." "$_cb_fix")
    fi
  elif _cb_bundled_java_loads "$1/java"; then
    _cb_java_program=$1/java/bin/java
  elif ! { [[ ${JAVA_HOME:-} ]] && _cb_locate_java "$JAVA_HOME/bin/java" && _cb_take_if_recent "$1"; } &&
    ! { _cb_locate_java java && _cb_take_if_recent "$1"; }; then
    _cb_java_problem=("there is no Java 17 or later in JAVA_HOME or on PATH, and $_cb_obstacle." "$_cb_fix")
  fi
  [[ $_cb_java_program ]]
}

_cb_locate_java() {
  _cb_candidate=$(type -P -- "$1") && [[ -x $_cb_candidate ]] || return
  [[ $_cb_candidate == /* ]] || _cb_candidate=$PWD/$_cb_candidate
}

# Java's launcher answers -fullversion by itself.
_cb_take_if_recent() {
  local _cb_pattern='full version "([0-9]+)'
  [[ $(JDK_JAVA_OPTIONS='' "$_cb_candidate" -fullversion 2>&1 </dev/null) =~ $_cb_pattern ]] || return
  ((BASH_REMATCH[1] >= 17)) || return
  _cb_java_program=$_cb_candidate
  # The install's class archives are the bundled Java's. Another would refuse them, and then not use its own either.
  [[ ! -d $1/java ]] || _cb_java_archive=-XX:SharedArchiveFile=
}

# Asks the system's loader, as ldd does, so that one question covers the kind and age of libc and the other libraries.
# Without the run paths it does not search the install, which is on a shared filesystem.
_cb_bundled_java_loads() {
  local _cb_family _cb_loader _cb_report _cb_complaint=$'[^/\t\n]*not found'
  local _cb_libraries=lib/libjli.so:lib/server/libjvm.so:lib/libjimage.so:lib/libjava.so:lib/libnet.so:lib/libnio.so
  _cb_obstacle='this install has no Java of its own'
  { IFS=' ' read -r _cb_family _cb_loader <"$1/system"; } 2>/dev/null || return
  _cb_obstacle="the bundled Java is for $_cb_family with glibc"
  [[ $_cb_family == "${BASH_VERSINFO[5]%%-*}" && -x $_cb_loader ]] || return
  _cb_obstacle="the bundled Java in $1 is damaged, or may not be executed"
  [[ -x $1/bin/java ]] || return
  _cb_report=$(
    exec 2>&1 </dev/null
    cd -P -- "$1" &&
      LD_TRACE_LOADED_OBJECTS=1 LD_PRELOAD=$_cb_libraries exec "$_cb_loader" --inhibit-rpath ":$_cb_libraries" bin/java
  ) || return
  if [[ $_cb_report =~ $_cb_complaint ]]; then
    _cb_obstacle="the bundled Java does not load here (${BASH_REMATCH[0]})"
    return 1
  fi
  [[ $_cb_report == *libjvm.so* && $_cb_report != *'cannot be preloaded'* ]]
}
