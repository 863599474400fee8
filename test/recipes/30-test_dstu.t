#! /usr/bin/env perl
# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

use strict;
use warnings;

use OpenSSL::Test qw(:DEFAULT srctop_file);
use OpenSSL::Test::Utils;

setup("test_dstu");

plan skip_all => "ec2-batch is not enabled in this build"
    if disabled("ec2-batch");

require(srctop_file("test", "recipes", "dstu_command.pl"));

plan tests => 23;

ok(run(test(["dstu/dstu_test"])), "hashes, keys and signatures");
ok(run(test(["dstu/dstu_pki_test"])), "chains and documents, and the files for what follows");
program_gives(\&test, ["dstu/dstu_bench", 1], 1, qr/257 bits( \| [\d.]+){4}.*kupyna256 \| \d+/s, "the benchmark");

my $root = bundle("root.pem", "root.cer");
succeeds(qr/leaf.cer: OK/, qw(verify -check_ss_sig -CAfile), $root, "leaf.cer");
program_gives(\&app, [qw(openssl verify -CAfile), $root, "leaf.cer"], 0, qr/decode error/,
              "nothing works unless the provider is asked for");
succeeds(qr/with Kupyna-256.*Public-Key: \(430 bit\).*little-endian.*uacurve9 \(m = 431\).*DKE no. 1/s,
         qw(x509 -in root.cer -noout -text));

succeeds(qr/^$/, qw(x509 -in leaf.cer -noout -pubkey -out leaf.pub));
succeeds(qr/Key is valid.*uacurve6/s, qw(pkey -pubin -in leaf.pub -pubcheck -text -noout));
succeeds(qr/Verified OK/, qw(dgst -kupyna256 -verify leaf.pub -signature document.sig document));
fails(qr/Verification failure/, qw(dgst -dstu34311 -verify leaf.pub -signature document.sig document));
fails(qr/needs one of dstu34311/, qw(dgst -sha256 -verify leaf.pub -signature document.sig document));

spew("empty", "");
succeeds(qr/= da37bdf41145e39e/, qw(dgst -dstu34311 empty));
succeeds(qr/= 656b2f4cd7146238/, qw(dgst -kupyna512 empty));

fails(qr/normal basis/, qw(verify -CAfile), $root, "normal.cer");
fails(qr/normal basis/, qw(pkey -pubin -in normal.der));
succeeds(qr/Unable to load Public Key.*normal basis/s, qw(x509 -in normal.cer -noout -text));

spew("provider.cnf", <<'END');
openssl_conf = init
[init]
providers = providers
[providers]
default = active
dstu = active
[active]
activate = 1
END
{
    local $ENV{OPENSSL_CONF} = "provider.cnf";
    program_gives(\&app, [qw(openssl verify -check_ss_sig -CAfile), $root, "leaf.cer"], 1, qr/leaf.cer: OK/,
                  "a configuration file loads the provider");
}

SKIP: {
    skip "CMS is disabled", 6 if disabled("cms");

    mkdir "folder";
    program_gives(\&test, ["dstu/dstu_demo", $root, "folder"], 0, qr/0 of 0/, "the demo fails on an empty folder");

    spew("folder/good.p7s", slurp("document.p7s"));
    succeeds(qr/^contract/, qw(cms -verify -inform DER -in folder/good.p7s -CAfile), $root);
    program_gives(\&test, ["dstu/dstu_demo", $root, "folder"], 1, qr/good.p7s: OK.*1 of 1/s, "and passes a good one");

    spew("folder/changed.P7S", slurp("document.p7s") =~ s/contract/contrast/r);
    fails(qr/content verify error/, qw(cms -verify -inform DER -in folder/changed.P7S -CAfile), $root);
    program_gives(\&test, ["dstu/dstu_demo", $root, "folder"], 0, qr/changed.P7S: FAILED.*1 of 2/s,
                  "and finds a changed document");
    program_gives(\&test, ["dstu/dstu_demo", srctop_file(qw(test certs root-cert.pem)), "folder"], 0, qr/0 of 2/,
                  "and trusts only its roots");
}
