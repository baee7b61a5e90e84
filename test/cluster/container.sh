#!/bin/sh
# container.sh ROOT [SOURCE:TARGET:ro|rw]... -- USER WORKDIR COMMAND...
# Runs a command much as a container engine would: unprivileged, in a read-only root that holds the system's
# programs and the given mounts. Start it in a new mount namespace, so that the mounts are removed when it exits.
set -e
root=$1
shift
mount -t tmpfs -o mode=755 tmpfs "$root"

bind_mount() {
  if [ -d "$1" ]; then mkdir -p "$root$2"; else install -D /dev/null "$root$2"; fi
  mount --bind -o "$3" "$1" "$root$2"
}

for path in /usr /bin /lib /lib64 /dev/null /dev/urandom; do
  if [ -e "$path" ]; then bind_mount "$path" "$path" ro; fi
done
while [ "$1" != -- ]; do
  target=${1#*:}
  bind_mount "${1%%:*}" "${target%:*}" "${1##*:}"
  shift
done
mkdir -p "$root/proc" "$root$3"
mount -t proc proc "$root/proc"
mount -o remount,ro "$root"

user=$2
workdir=$3
shift 3
exec chroot --userspec="$user" "$root" env -i -C "$workdir" PATH=/node "$@"
