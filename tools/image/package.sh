#!/bin/sh
# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

# Usage: package.sh STAGE DEB
#
# Packs what is ours under STAGE as a Debian package. It diverts Debian's own
# libraries and program. dpkg then writes every upgrade of those to the diverted
# place, and puts them back when this package is removed.

set -eu
stage=$1 deb=$2

lib=/usr/lib/$(dpkg-architecture -q DEB_HOST_MULTIARCH)
replaced="$lib/libcrypto.so.3 $lib/libssl.so.3 /usr/bin/openssl"
# Not beside ours, where ldconfig would find two libraries with one name.
stock=/usr/lib/ec2-batch/stock

owner=$(dpkg-query -S "$lib/libcrypto.so.3" | cut -d: -f1)
version=$(sed -n 's/^Version: //p' "$stage$lib/pkgconfig/libcrypto.pc")
next=$(echo "$version" | awk -F. '{ print $1 "." $2 + 1 "~" }')
libc=$(dpkg-query -W -f '${source:Upstream-Version}' libc6)

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
for file in $replaced $lib/ossl-modules/ec2.so; do
    install -D -s "$stage$file" "$root$file"
done
install -D -m 644 -t "$root/usr/include/openssl" "$stage"/usr/include/openssl/ec2*.h
install -D -m 644 LICENSE "$root/usr/share/doc/ec2-batch/copyright"
cp -a "$stage/usr/share/man" "$root/usr/share"
find "$root" -type d -empty -delete

mkdir "$root/DEBIAN"
cd "$root/DEBIAN"
# Programs built for a later OpenSSL would need symbols that this one lacks.
cat >control <<END
Package: ec2-batch
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The ec2-batch Authors
Depends: $owner (<< $next), libc6 (>= $libc), libzstd1, zlib1g
Description: OpenSSL with fast, constant-time binary elliptic curves
 Takes the place of Debian's libcrypto, libssl and openssl program, and adds
 the ec2 provider, the header and the manual pages.
END
echo 'activate-noawait ldconfig' >triggers

# divert ACTION: the commands that add or remove the diversions.
divert() {
    for file in $replaced; do
        echo "    dpkg-divert --package ec2-batch --rename --divert $stock/${file##*/} $1 $file"
    done
}

cat >preinst <<END
#!/bin/sh
set -e
if [ "\$1" = install ]; then
    mkdir -p $stock
$(divert --add)
fi
END
cat >postrm <<END
#!/bin/sh
set -e
if [ "\$1" = remove ] || [ "\$1" = abort-install ]; then
$(divert --remove)
    rmdir --ignore-fail-on-non-empty $stock ${stock%/*}
fi
END
chmod 755 preinst postrm
dpkg-deb --root-owner-group --build "$root" "$deb"
