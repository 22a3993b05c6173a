#!/bin/sh
# The packages run this to make the service's user. The timer stays off until
# /etc/joblake/joblake.env names an archive.
set -e
getent passwd joblake >/dev/null ||
	useradd --system --user-group --home-dir /var/lib/joblake --shell /usr/sbin/nologin joblake
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload
fi
