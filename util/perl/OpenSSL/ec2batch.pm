# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

# Configure's part of enable-ec2-batch.  It sets:
#
#   $config{ec2_isas}    the ISAs to build, in the order of @ISAS below
#   $config{ec2_python}  the interpreter that runs the generator

package OpenSSL::ec2batch;

use strict;
use warnings;

use File::Spec::Functions qw(catfile devnull);
use File::Temp;

my $X86 = <<'_____';
#ifndef __x86_64__
# error
#endif
#include <immintrin.h>
_____

my $ARM = <<'_____';
#ifndef __aarch64__
# error
#endif
#include <arm_neon.h>
_____

my $ARM_PMULL = $ARM . <<'_____';
#ifndef __AARCH64EL__
# error
#endif
#ifdef __clang__
# define PMULL "aes"
#else
# define PMULL "+crypto"
#endif
_____

# An ISA can be built if "*p = probe" compiles for p of its type, under its
# target attribute.  arch is the target's asm_arch, which brings the capability
# bits that choose among the ISAs at run time.
my @ISAS = (
    { name => 'portable', bitsliced => 1 },
    { name => 'sse2', bitsliced => 1, arch => 'x86_64', prelude => $X86,
      target => '"sse2"', type => '__m128i',
      probe => '_mm_xor_si128(p[1], p[2])' },
    { name => 'avx2', bitsliced => 1, arch => 'x86_64', prelude => $X86,
      target => '"avx2"', type => '__m256i',
      probe => '_mm256_add_epi64(p[1], p[2])' },
    { name => 'avx512', bitsliced => 1, arch => 'x86_64', prelude => $X86,
      target => '"avx512f"', type => '__m512i',
      probe => '_mm512_ternarylogic_epi64(p[0], p[1], p[2], 0x96)' },
    { name => 'neon', bitsliced => 1, arch => 'aarch64', prelude => $ARM,
      type => 'uint64x2_t',
      probe => 'veorq_u64(p[1], p[2])' },
    { name => 'pclmul', arch => 'x86_64', prelude => $X86,
      target => '"pclmul,ssse3"', type => '__m128i',
      probe => '_mm_clmulepi64_si128(_mm_shuffle_epi8(p[0], p[1]), p[2], 0)' },
    { name => 'vpclmul', arch => 'x86_64', prelude => $X86,
      target => '"vpclmulqdq,pclmul,avx2"', type => '__m256i',
      probe => '_mm256_clmulepi64_epi128(p[1], p[2], 0)' },
    { name => 'vpclmul512', arch => 'x86_64', prelude => $X86,
      target => '"vpclmulqdq,pclmul,avx512f,avx512bw,avx512vl"',
      type => '__m512i',
      probe => '_mm512_clmulepi64_epi128(_mm512_shuffle_epi8(p[0], p[1]), p[2], 0)' },
    { name => 'pmull', arch => 'aarch64', prelude => $ARM_PMULL,
      target => 'PMULL', type => 'uint64x2_t',
      probe => 'p[1]; __asm__("pmull %0.1q, %0.1d, %0.1d" : "+w"(*p))' },
);

# The field whose split is shown as a sample of the tuning.
my $SAMPLE_FIELD = '233,74,0';

# Stops without Configure's general advice, which would bury ours.
sub refuse {
    print STDERR "\n***** enable-ec2-batch: @_\n";
    exit 1;
}

sub compiler_command {
    my ($config, $target) = @_;
    my @flags = map { ref $_ ? @$_ : $_ // () }
        @$target{qw(cppflags cflags)},
        @$config{qw(cppflags cflags CPPFLAGS CFLAGS)};

    return join ' ', ($config->{CROSS_COMPILE} // '') . $config->{CC}, @flags;
}

sub compiles {
    my ($compiler, $source) = @_;
    my $dir = File::Temp->newdir();
    my ($in, $out) = map { catfile($dir, $_) } qw(probe.c probe.o);
    my $null = devnull();

    open my $fh, '>', $in or die "Cannot write $in: $!\n";
    print $fh $source;
    close $fh or die "Cannot write $in: $!\n";
    return system(qq($compiler -c -o "$out" "$in" >$null 2>&1)) == 0;
}

# Returns why the ISA cannot be built, or nothing if it can.
sub obstacle {
    my ($isa, $compiler, $target, $disabled) = @_;

    return unless $isa->{arch};
    return 'assembler support is disabled' if $disabled->{asm};
    return "the target is not $isa->{arch}"
        if ($target->{asm_arch} // '') ne $isa->{arch};

    my $attribute =
        $isa->{target} ? "__attribute__((target($isa->{target})))" : '';
    return if compiles($compiler, <<"_____");
$isa->{prelude}
$attribute void probe($isa->{type} *p);
$attribute void probe($isa->{type} *p) { *p = $isa->{probe}; }
_____
    return 'the compiler cannot build it';
}

sub choose_isas {
    my ($list, @context) = @_;

    return grep { !obstacle($_, @context) } @ISAS unless defined $list;

    my @names = map { $_->{name} } @ISAS;
    my %wanted = map { $_ => 1 } grep { $_ ne '' } split /[,\s]+/, $list;

    refuse("--with-ec2-isa needs a list from: @names") unless %wanted;
    foreach my $name (sort keys %wanted) {
        refuse("unknown ISA '$name'.  Choose from: @names")
            unless grep { $_ eq $name } @names;
    }

    my @chosen = grep { !$_->{arch} || $wanted{$_->{name}} } @ISAS;
    foreach my $isa (@chosen) {
        my $why = obstacle($isa, @context);
        refuse("remove $isa->{name} from --with-ec2-isa: $why.") if $why;
    }
    return @chosen;
}

sub describe_tuning {
    my ($srcdir, $name) = @_;
    my $file = catfile($srcdir, qw(crypto ec bitslice splits), "$name.txt");
    my ($status, $split) = ('default tuning', '');

    open my $fh, '<', $file or return $status;
    while (my $line = <$fh>) {
        $status = "measured on $1" if $line =~ /^measured\s+(.*\S)/;
        $split = "233-bit split $1, " if $line =~ /^\Q$SAMPLE_FIELD\E\s+(\S+)/;
    }
    close $fh;
    return $split . $status;
}

sub find_python {
    my $python = shift || 'python3';
    my $check = 'import sys; sys.exit(sys.version_info < (3, 9))';

    no warnings 'exec';
    refuse("'$python' is missing or older than Python 3.9.",
           'Install Python 3, or set PYTHON to its path.')
        if system({ $python } $python, '-c', $check) != 0;
    return $python;
}

# Takes config, target and disabled (Configure's tables), srcdir, isas (the
# value of --with-ec2-isa) and python (that of the PYTHON variable).
sub configure {
    my %args = @_;
    my ($config, $target, $disabled) = @args{qw(config target disabled)};

    $config->{ec2_isas} = [];
    if (my $why = $disabled->{'ec2-batch'}) {
        warn "***** enable-ec2-batch is ignored: it needs ec2m, which is disabled\n"
            if $why eq 'cascade';
        warn "***** --with-ec2-isa is ignored without enable-ec2-batch\n"
            if defined $args{isas};
        return;
    }

    my $compiler = compiler_command($config, $target);
    refuse("needs a working compiler for GNU C, such as gcc or clang.",
           "Install one, or check CC and its flags:\n$compiler")
        unless compiles($compiler, "typedef int gnu_c[__GNUC__];\n");
    $config->{ec2_python} = find_python($args{python});

    my @isas = choose_isas($args{isas}, $compiler, $target, $disabled);
    $config->{ec2_isas} = [ map { $_->{name} } @isas ];

    print "Building ec2-batch for these ISAs:\n";
    foreach my $isa (@isas) {
        printf "    %-11s %s\n", $isa->{name},
            $isa->{bitsliced}
            ? 'bitsliced, ' . describe_tuning($args{srcdir}, $isa->{name})
            : 'carry-less multiplication';
    }
}

1;
