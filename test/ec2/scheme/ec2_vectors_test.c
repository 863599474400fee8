/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Public conformance vectors: NIST's CAVP files for ECDSA and cofactor ECDH, and
 * a list of multiples of the NIST generators.  The argument is their folder.
 */

#include "ec2_testutil.h"
#include <openssl/evp.h>

#define MAX_LINE 1024
#define MAX_VALUES 16

/* The latest value of each name, and the section that they stand in. */
typedef struct {
    char names[MAX_VALUES][16], values[MAX_VALUES][MAX_LINE];
    int count;
    char digest[16];
    EC_GROUP *group; /* NULL in the section of a prime curve */
} RECORD;

static const char *folder;

static const char *text(const RECORD *record, const char *name)
{
    int i = 0;

    while (strcmp(record->names[i], name) != 0)
        EC2T_MUST(++i < record->count);
    return record->values[i];
}

static BIGNUM *number(const RECORD *record, const char *name)
{
    return ec2t_hex(text(record, name));
}

static int start_job(EC2_JOB *job, const EC2_CURVE *curve, const BIGNUM *k)
{
    BIGNUM *reduced = ec2t_bn();

    return ec2t_job(job, curve, EC2_TASK_SIGN)
        && TEST_true(BN_mod(reduced, k, ec2t_from_words(curve->n.n.w, EC2_WORDS), ec2t_ctx))
        && TEST_true(ossl_ec2_load_scalar(&curve->n, job->k, reduced));
}

/* By the single path, and in a batch of each back end. */
static int is_multiple(const RECORD *record, const BIGNUM *k, const char *x, const char *y)
{
    const EC_GROUP *group = record->group;
    const EC2_CURVE *curve = ossl_ec2_builtin(group);
    EC_POINT *expected = ec2t_point(group), *r = ec2t_point(group);
    EC2_JOB job;

    if (!TEST_true(EC_POINT_set_affine_coordinates(group, expected, number(record, x), number(record, y), NULL))
        || !TEST_true(EC_POINT_mul(group, r, k, NULL, NULL, NULL)) || !ec2t_same_point(r, expected)
        || !TEST_true(EC_POINT_mul(group, r, NULL, group->generator, k, NULL))
        || !ec2t_same_point(r, expected) || !start_job(&job, curve, k))
        return 0;
    ossl_ec2_keygen(&job, 1);
    return TEST_true(ossl_ec2_point_from_words(curve->field, r, job.p))
        && ec2t_same_point(r, expected);
}

/* Returns NULL if the key is not valid. */
static EC_KEY *public_key(const RECORD *record, const char *x, const char *y)
{
    EC_KEY *key = ec2t_key(record->group, NULL);

    return EC_KEY_set_public_key_affine_coordinates(key, number(record, x), number(record, y))
        ? key
        : NULL;
}

static int hash(const RECORD *record, unsigned char *digest)
{
    unsigned char message[MAX_LINE / 2];
    size_t len;

    EC2T_MUST(OPENSSL_hexstr2buf_ex(message, sizeof(message), &len, text(record, "Msg"), 0)
        && EVP_Q_digest(NULL, record->digest, NULL, message, len, digest, &len));
    return (int)len;
}

static int verifies(const RECORD *record)
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    EC_KEY *key = public_key(record, "Qx", "Qy");
    ECDSA_SIG sig;

    sig.r = number(record, "R");
    sig.s = number(record, "S");
    return key != NULL && ECDSA_do_verify(digest, hash(record, digest), &sig, key) == 1;
}

static int check_key_pair(const RECORD *record)
{
    return is_multiple(record, number(record, "d"), "Qx", "Qy");
}

static int check_validation(const RECORD *record)
{
    return TEST_int_eq(public_key(record, "Qx", "Qy") != NULL, text(record, "Result")[0] == 'P');
}

static int check_signing(const RECORD *record)
{
    const EC2_CURVE *curve = ossl_ec2_builtin(record->group);
    unsigned char digest[EVP_MAX_MD_SIZE];
    EC2_SCALAR d, z, s;
    EC2_JOB job;

    if (!start_job(&job, curve, number(record, "k"))
        || !TEST_true(ossl_ec2_load_scalar(&curve->n, &d, number(record, "d"))))
        return 0;
    ossl_ec2_ecdsa_prepare(&job, 1);
    ossl_ec2_ecdsa_digest(&curve->n, &z, digest, hash(record, digest));
    return TEST_true(ossl_ec2_ecdsa_sign(&curve->n, &s, job.inverse, job.r, &d, &z))
        && TEST_BN_eq(ec2t_from_words(job.r->w, curve->n.words), number(record, "R"))
        && TEST_BN_eq(ec2t_from_words(s.w, curve->n.words), number(record, "S"))
        && TEST_true(verifies(record));
}

static int check_verification(const RECORD *record)
{
    return TEST_int_eq(verifies(record), text(record, "Result")[0] == 'P');
}

static int check_cofactor_ecdh(const RECORD *record)
{
    const EC_KEY *peer = public_key(record, "QCAVSx", "QCAVSy");
    EC_KEY *key = ec2t_key(record->group, NULL);
    unsigned char secret[8 * EC2_WORDS];
    int len;

    EC_KEY_set_flags(key, EC_FLAG_COFACTOR_ECDH);
    return TEST_ptr(peer) && TEST_true(EC_KEY_set_private_key(key, number(record, "dIUT")))
        && TEST_int_gt(len = ECDH_compute_key(secret, sizeof(secret), peer->pub_key, key, NULL), 0)
        && TEST_BN_eq(BN_bin2bn(secret, len, ec2t_bn()), number(record, "ZIUT"))
        && is_multiple(record, key->priv_key, "QIUTx", "QIUTy");
}

static int check_multiple(const RECORD *record)
{
    BIGNUM *k = ec2t_bn();

    return TEST_true(BN_dec2bn(&k, text(record, "k"))) && is_multiple(record, k, "x", "y");
}

static const struct {
    const char *path, *last_name;
    int (*check)(const RECORD *record);
    int cases, has_batches;
} files[] = {
    { "cavp-186-3/KeyPair.rsp", "Qy", check_key_pair, 100, 1 },
    { "cavp-186-3/PKV.rsp", "Result", check_validation, 120, 0 },
    { "cavp-186-3/SigGen.txt", "S", check_signing, 750, 1 },
    { "cavp-186-3/SigVer.rsp", "Result", check_verification, 750, 0 },
    { "cavp-ecccdh/KAS_ECC_CDH_PrimitiveTest.txt", "ZIUT", check_cofactor_ecdh, 250, 1 },
    { "point-mul/nist_ecc.txt", "y", check_multiple, 520, 1 },
};

/* Sections begin with "[K-163]", "[K-163,SHA-1]" or "Curve: K163". */
static void read_heading(RECORD *record, const char *line)
{
    char name[8] = "?-";

    if (sscanf(line, "[%c-%3[0-9],%15[^]]", name, name + 2, record->digest) < 2
        && sscanf(line, " Curve: %c%3[0-9]", name, name + 2) < 2)
        return;
    EC_GROUP_free(record->group);
    record->group = name[0] == 'P' ? NULL : EC_GROUP_new_by_curve_name(EC_curve_nist2nid(name));
}

/* Returns the name on a line "name = value", or else "". */
static const char *read_line(RECORD *record, const char *line)
{
    char name[16], value[MAX_LINE];
    int i = 0;

    read_heading(record, line);
    if (record->group == NULL || sscanf(line, "%15[A-Za-z] = %1023s", name, value) != 2)
        return "";
    while (i < record->count && strcmp(record->names[i], name) != 0)
        i++;
    EC2T_MUST(i < MAX_VALUES);
    record->count += i == record->count;
    strcpy(record->values[i], value);
    return strcpy(record->names[i], name);
}

/* Each file on each ISA of each back end. */
static int test_file(int i)
{
    const EC2_ISA *isa = &ossl_ec2_isas[i / OSSL_NELEM(files)];
    const int file = i % OSSL_NELEM(files);
    static RECORD record;
    char line[MAX_LINE];
    BIO *in;
    int ok, cases = 0, number_of_line = 0;

    ossl_ec2_set_cpu(~0u);
    if (!ec2_isa_runs(isa, ossl_ec2_cpu()))
        return TEST_skip("this CPU lacks %s", isa->name);
    if (isa->backend == EC2_BITSLICE && !files[file].has_batches)
        return TEST_skip("nothing in %s is batched", files[file].path);
    BIO_snprintf(line, sizeof(line), "%s/%s", folder, files[file].path);
    ok = TEST_ptr(in = BIO_new_file(line, "r"));
    memset(&record, 0, sizeof(record));
    while (ok && BIO_gets(in, line, sizeof(line)) > 0) {
        number_of_line++;
        if (strcmp(read_line(&record, line), files[file].last_name) != 0)
            continue;
        ec2t_start(0);
        ossl_ec2_set_backend(isa->backend);
        ossl_ec2_set_cpu(isa->needs | (isa->backend == EC2_BITSLICE ? EC2_CPU_PCLMULQDQ | EC2_CPU_SSSE3 : 0));
        if (!(ok = ec2t_finish(files[file].check(&record))))
            TEST_note("%s:%d on %s", files[file].path, number_of_line, isa->name);
        ERR_clear_error();
        cases++;
    }
    EC_GROUP_free(record.group);
    BIO_free(in);
    return ok && TEST_int_eq(cases, files[file].cases);
}

OPT_TEST_DECLARE_USAGE("folder\n")

int setup_tests(void)
{
    if (!test_skip_common_options() || !TEST_ptr(folder = test_get_argument(0)))
        return 0;
    ADD_ALL_TESTS(test_file, (int)(ossl_ec2_isa_count * OSSL_NELEM(files)));
    return 1;
}
