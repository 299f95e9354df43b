#!/usr/bin/env bash
# Lays out the file system of the server's image: the program and the libraries that it loads.
#
#   deploy/server_root.sh PROGRAM FOLDER
set -euo pipefail

readonly program=$1 root=$2

install -D --strip "$program" "$root/usr/bin/tabserve-server"
mkdir -p "$root"/{etc,models,var/lib/dpkg/status.d}
cp -L /etc/os-release /etc/debian_version "$root/etc"

# Each library's package leaves its licence, and a record where vulnerability scanners look.
ldd "$program" | grep -o '/[^ ]*' | while read -r library; do
  install -D "$library" "$root$library"
  # dpkg may know a file in /usr/lib by its older name in /lib.
  file=$(realpath "$library")
  owner=$(dpkg-query --search "*${file#/usr}" | cut -d : -f 1)
  dpkg-query --status "$owner" >"$root/var/lib/dpkg/status.d/$owner"
  install -D -m 644 {,"$root"}"/usr/share/doc/$owner/copyright"
done
