#!/bin/sh
# boot.sh SCRATCH NAME BUILD COMMAND...
# The first process of a test's machine, in new mount, pid and UTS namespaces. Of the scratch it
# sees only machines/NAME, which is its disk, and cluster, which holds the daemons' settings.
set -eu
scratch=$1 name=$2 build=$3
shift 3
disk=$scratch/machines/$name
hostname "$name"

mount -t tmpfs -o mode=755 run /run
mkdir /run/sshd /run/disk /run/cluster /run/build
mount --bind "$disk" /run/disk
mount --bind "$scratch/cluster" /run/cluster
mount --bind "$build" /run/build

mount -t tmpfs -o mode=755 hidden "$scratch"
mount -t tmpfs -o mode=755 hidden /sys/fs/cgroup
mount --bind /run/disk/tmp /tmp
mount --bind /run/disk/bin /usr/local/bin
for file in passwd shadow hosts; do
    mount --bind "/run/disk/etc/$file" "/etc/$file"
done

mkdir -p "$disk" "$scratch/cluster" "$build"
mount --bind /run/disk "$disk"
mount --bind /run/cluster "$scratch/cluster"
mount --bind /run/build "$build"

# The shell stays, to collect orphans as init does.
cd /
"$@" &
wait $!
