/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

#include "ec2_app.h"
#include "progs.h"
#include <ctype.h>
#include <string.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/thread.h>

#define MAX_PASSWORD 1024

typedef enum OPTION_choice {
    OPT_COMMON,
    OPT_INFO,
    OPT_SELFTEST,
    OPT_GENKEY,
    OPT_SIGN,
    OPT_VERIFY,
    OPT_THREADS,
    OPT_ENGINE,
    OPT_CURVE,
    OPT_COUNT,
    OPT_OUT,
    OPT_CIPHER,
    OPT_PASSOUT,
    OPT_KEY,
    OPT_PUBKEY,
    OPT_KEYFORM,
    OPT_PASSIN,
    OPT_DIGEST,
    OPT_LIST,
    OPT_NULL,
    OPT_R_ENUM,
    OPT_PROV_ENUM
} OPTION_CHOICE;

const OPTIONS ec2_options[] = {
    { OPT_HELP_STR, 1, '-', "Usage: %s action [options] [file...]\n" },

    OPT_SECTION("Action"),
    { "info", OPT_INFO, '-', "Show the paths in use for each curve, and why" },
    { "selftest", OPT_SELFTEST, '-', "Test every back end against the legacy method" },
    { "genkey", OPT_GENKEY, '-', "Generate private keys" },
    { "sign", OPT_SIGN, '-', "Sign each file, writing file.sig" },
    { "verify", OPT_VERIFY, '-', "Verify each file against file.sig" },

    OPT_SECTION("General"),
    { "help", OPT_HELP, '-', "Display this summary" },
    { "curve", OPT_CURVE, 's', "Curve, such as sect233r1 or B-233" },
    { "threads", OPT_THREADS, 'p', "Use up to this many threads (default 1)" },
#ifndef OPENSSL_NO_ENGINE
    { "engine", OPT_ENGINE, 's', "Use engine, possibly a hardware device" },
#endif

    OPT_SECTION("Key generation"),
    { "count", OPT_COUNT, 'M', "Number of keys (default 1)" },
    { "out", OPT_OUT, '>', "Output file (default stdout)" },
    { "cipher", OPT_CIPHER, 's', "Encrypt each key with this cipher" },
    { "passout", OPT_PASSOUT, 's', "Pass phrase source for -cipher" },

    OPT_SECTION("Signature"),
    { "key", OPT_KEY, 's', "Private key to sign with" },
    { "pubkey", OPT_PUBKEY, 's', "Public key to verify with" },
    { "keyform", OPT_KEYFORM, 'f', "Key format (ENGINE, other values ignored)" },
    { "passin", OPT_PASSIN, 's', "Pass phrase source for the key" },
    { "digest", OPT_DIGEST, 's', "Digest (default SHA-256)" },
    { "list", OPT_LIST, '<', "Read file names from this file, or - for stdin" },
    { "null", OPT_NULL, '-', "Names in the list end in NUL, not in a line break" },

    OPT_R_OPTIONS,
    OPT_PROV_OPTIONS,

    OPT_PARAMETERS(),
    { "file", 0, 0, "Files to sign or verify (default: names from stdin)" },
    { NULL }
};

typedef struct {
    OPTION_CHOICE action;
    const char *curve, *outfile, *cipher, *passout;
    const char *key, *pubkey, *passin, *digest, *list;
    ossl_intmax_t count;
    int keyform, null_separated;
    ENGINE *engine;
} SETTINGS;

#define BIT(option) (1UL << (option))

/* An option that an action would ignore is a mistake, and may be a costly one. */
static unsigned long options_of(OPTION_CHOICE action)
{
    const unsigned long files = BIT(OPT_KEYFORM) | BIT(OPT_PASSIN) | BIT(OPT_DIGEST)
        | BIT(OPT_LIST) | BIT(OPT_NULL);

    if (action == OPT_SIGN)
        return files | BIT(OPT_KEY);
    if (action == OPT_VERIFY)
        return files | BIT(OPT_PUBKEY);
    if (action == OPT_GENKEY)
        return BIT(OPT_CURVE) | BIT(OPT_COUNT) | BIT(OPT_OUT) | BIT(OPT_CIPHER)
            | BIT(OPT_PASSOUT);
    return BIT(OPT_CURVE);
}

static const char *name_of(int option)
{
    const OPTIONS *o = ec2_options;

    while (o->retval != option || o->name == OPT_HELP_STR || o->name == OPT_SECTION_STR
        || o->name == OPT_PARAM_STR)
        o++;
    return o->name;
}

static int check_usage(const SETTINGS *s, unsigned long given)
{
    const char *prog = opt_getprog();
    const int needed = s->action == OPT_SIGN ? OPT_KEY
        : s->action == OPT_VERIFY            ? OPT_PUBKEY
                                             : OPT_CURVE;
    int o;

    if (s->action == OPT_EOF) {
        BIO_printf(bio_err, "%s: Give one of -info, -selftest, -genkey, -sign and -verify\n",
            prog);
        return 0;
    }
    given &= ~(BIT(s->action) | BIT(OPT_THREADS) | BIT(OPT_ENGINE));
    for (o = OPT_INFO; o <= OPT_NULL; o++) {
        if ((given & ~options_of(s->action) & BIT(o)) != 0) {
            BIO_printf(bio_err, "%s: -%s does not go with -%s\n", prog, name_of(o),
                name_of(s->action));
            return 0;
        }
    }
    if (s->action >= OPT_GENKEY && (given & BIT(needed)) == 0) {
        BIO_printf(bio_err, "%s: -%s needs -%s\n", prog, name_of(s->action), name_of(needed));
        return 0;
    }
    if (s->passout != NULL && s->cipher == NULL) {
        BIO_printf(bio_err, "%s: -passout needs -cipher, such as aes-256-cbc\n", prog);
        return 0;
    }
    if (s->count < 0) {
        BIO_printf(bio_err, "%s: -count cannot be negative\n", prog);
        return 0;
    }
    return s->action >= OPT_SIGN || opt_check_rest_arg(NULL);
}

/* Ignores letter case and punctuation, so that B-233 is b233. */
static int same_name(const char *a, const char *b)
{
    for (; b != NULL; a++, b++) {
        a += strspn(a, "-_ ");
        b += strspn(b, "-_ ");
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            break;
        if (*a == '\0')
            return 1;
    }
    return 0;
}

static EC_builtin_curve *all_curves(size_t *count)
{
    EC_builtin_curve *curves;

    *count = EC_get_builtin_curves(NULL, 0);
    curves = app_malloc(*count * sizeof(*curves), "list of curves");
    EC_get_builtin_curves(curves, *count);
    return curves;
}

static int find_curve(const char *name)
{
    const char *nist = OPENSSL_strncasecmp(name, "nist", 4) == 0 ? name + 4 : name;
    size_t count, i;
    EC_builtin_curve *curves = all_curves(&count);
    int nid = NID_undef;

    for (i = 0; i < count; i++)
        if (same_name(name, OBJ_nid2sn(curves[i].nid))
            || same_name(nist, EC_curve_nid2nist(curves[i].nid)))
            nid = curves[i].nid;
    OPENSSL_free(curves);
    /* The two curves that OpenSSL does not list under SECG's names */
    if (same_name(name, "secp192r1"))
        nid = NID_X9_62_prime192v1;
    if (same_name(name, "secp256r1"))
        nid = NID_X9_62_prime256v1;
    if (nid == NID_undef)
        BIO_printf(bio_err, "%s: Unknown curve \"%s\"; see openssl ecparam -list_curves\n",
            opt_getprog(), name);
    return nid;
}

static EVP_PKEY *parameters_of(int nid)
{
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_name(app_get0_libctx(),
        nid == NID_sm2 ? "SM2" : "EC", app_get0_propq());
    EVP_PKEY *params = NULL;

    if (ctx == NULL || EVP_PKEY_paramgen_init(ctx) <= 0
        || EVP_PKEY_CTX_set_group_name(ctx, OBJ_nid2sn(nid)) <= 0
        || EVP_PKEY_paramgen(ctx, &params) <= 0)
        BIO_printf(bio_err, "%s: No provider offers %s\n", opt_getprog(), OBJ_nid2sn(nid));
    EVP_PKEY_CTX_free(ctx);
    return params;
}

static int show_curve(BIO *out, int nid)
{
    EVP_PKEY *params = parameters_of(nid);
    const char *nist = EC_curve_nid2nist(nid);

    if (params == NULL)
        return 0;
#define INFO(type) OSSL_EC2_info(app_get0_libctx(), app_get0_propq(), params, OSSL_EC2_INFO_##type)
    BIO_printf(out, nist != NULL ? "%s (%s)\n" : "%s\n", OBJ_nid2sn(nid), nist);
    BIO_printf(out, "    back end:   %s (%s)\n", INFO(BACKEND), INFO(REASON));
    BIO_printf(out, "    batch ISA:  %s\n", INFO(ISA));
    BIO_printf(out, "    split:      %s\n", INFO(SPLIT));
    BIO_printf(out, "    single ISA: %s\n", INFO(SINGLE_ISA));
    BIO_printf(out, "    pool:       %s (%s)\n", INFO(POOL), INFO(POOL_REASON));
#undef INFO
    EVP_PKEY_free(params);
    return 1;
}

static int show_binary_curves(BIO *out)
{
    size_t count, i;
    EC_builtin_curve *curves = all_curves(&count);
    EC_GROUP *group;
    int ok = 1;

    for (i = 0; i < count; i++) {
        group = EC_GROUP_new_by_curve_name_ex(app_get0_libctx(), app_get0_propq(),
            curves[i].nid);
        if (group == NULL)
            ok = 0;
        else if (EC_GROUP_get_field_type(group) == NID_X9_62_characteristic_two_field)
            ok &= show_curve(out, curves[i].nid);
        EC_GROUP_free(group);
    }
    OPENSSL_free(curves);
    return ok;
}

static int run_report(const SETTINGS *s, int nid)
{
    EC2_OUTPUT out;
    int ok;

    if (!ec2_output_open(&out, NULL, 0))
        return 0;
    if (s->action == OPT_INFO) {
        ok = nid != NID_undef ? show_curve(out.bio, nid) : show_binary_curves(out.bio);
    } else {
        ok = OSSL_EC2_self_test(app_get0_libctx(), nid, out.bio);
        BIO_printf(out.bio, "Self-test %s\n", ok ? "passed" : "FAILED");
    }
    return ec2_output_close(&out, 1) && ok;
}

/* Asks once, and not for each key. */
static char *output_password(const char *source)
{
    char *pass = NULL;

    if (source != NULL) {
        if (app_passwd(NULL, source, NULL, &pass))
            return pass;
    } else {
        pass = app_malloc(MAX_PASSWORD, "pass phrase");
        if (EVP_read_pw_string_min(pass, PW_MIN_LENGTH, MAX_PASSWORD - 1,
                "Enter PEM pass phrase:", 1)
            == 0)
            return pass;
        OPENSSL_clear_free(pass, MAX_PASSWORD);
    }
    BIO_printf(bio_err, "%s: Error getting password\n", opt_getprog());
    return NULL;
}

static int run_genkey(const SETTINGS *s, int nid)
{
    EVP_CIPHER *cipher = NULL;
    EVP_PKEY *params = NULL;
    char *pass = NULL;
    const int ok = (s->cipher == NULL
                       || (opt_cipher(s->cipher, &cipher)
                           && (pass = output_password(s->passout)) != NULL))
        && (params = parameters_of(nid)) != NULL
        && ec2_genkey(params, s->count, s->outfile, cipher, pass);

    EVP_PKEY_free(params);
    EVP_CIPHER_free(cipher);
    clear_free(pass);
    return ok;
}

static EVP_PKEY *load_ec_key(const SETTINGS *s)
{
    const char *name = s->action == OPT_SIGN ? s->key : s->pubkey;
    EVP_PKEY *key;
    char *pass = NULL;

    if (!app_passwd(s->passin, NULL, &pass, NULL)) {
        BIO_printf(bio_err, "%s: Error getting password\n", opt_getprog());
        return NULL;
    }
    key = s->action == OPT_SIGN
        ? load_key(name, s->keyform, 0, pass, s->engine, "private key")
        : load_pubkey(name, s->keyform, 0, pass, s->engine, "public key");
    clear_free(pass);
    if (key != NULL && !EVP_PKEY_is_a(key, "EC")) {
        BIO_printf(bio_err, "%s: \"%s\" is not an ECDSA key; use openssl dgst or pkeyutl\n",
            opt_getprog(), name);
        EVP_PKEY_free(key);
        key = NULL;
    }
    return key;
}

static int open_names(EC2_NAMES *names, const SETTINGS *s)
{
    names->args = opt_rest();
    names->null_separated = s->null_separated;
    if (s->list == NULL && *names->args != NULL)
        return 1;
    names->list_name = s->list == NULL || strcmp(s->list, "-") == 0 ? "standard input"
                                                                    : s->list;
    return (names->list = bio_open_default(s->list, 'r', FORMAT_BINARY)) != NULL;
}

static int run_files(const SETTINGS *s)
{
    EC2_NAMES names = { 0 };
    EVP_PKEY *key = NULL;
    EVP_MD *md = NULL;
    const int ok = opt_md(s->digest, &md) && (key = load_ec_key(s)) != NULL
        && open_names(&names, s)
        && ec2_sign_or_verify(s->action == OPT_SIGN, key, md, &names);

    BIO_free(names.list);
    EVP_PKEY_free(key);
    EVP_MD_free(md);
    return ok;
}

int ec2_main(int argc, char **argv)
{
    const char *prog = opt_init(argc, argv, ec2_options);
    SETTINGS s = { OPT_EOF };
    unsigned long given = 0;
    OPTION_CHOICE o;
    int nid = NID_undef, threads = 1, ok = 0;

    s.count = 1;
    s.digest = "SHA2-256";
    s.keyform = FORMAT_UNDEF;
    while ((o = opt_next()) != OPT_EOF) {
        if (o >= OPT_INFO && o <= OPT_NULL)
            given |= BIT(o);
        switch (o) {
        case OPT_EOF:
        case OPT_ERR:
            goto opthelp;
        case OPT_HELP:
            opt_help(ec2_options);
            ok = 1;
            goto end;
        case OPT_INFO:
        case OPT_SELFTEST:
        case OPT_GENKEY:
        case OPT_SIGN:
        case OPT_VERIFY:
            s.action = o;
            break;
        case OPT_THREADS:
            threads = opt_int_arg();
            break;
        case OPT_ENGINE:
            s.engine = setup_engine(opt_arg(), 0);
            break;
        case OPT_CURVE:
            s.curve = opt_arg();
            break;
        case OPT_COUNT:
            if (!opt_intmax(opt_arg(), &s.count))
                goto opthelp;
            break;
        case OPT_OUT:
            s.outfile = opt_arg();
            break;
        case OPT_CIPHER:
            s.cipher = opt_arg();
            break;
        case OPT_PASSOUT:
            s.passout = opt_arg();
            break;
        case OPT_KEY:
            s.key = opt_arg();
            break;
        case OPT_PUBKEY:
            s.pubkey = opt_arg();
            break;
        case OPT_KEYFORM:
            if (!opt_format(opt_arg(), OPT_FMT_ANY, &s.keyform))
                goto opthelp;
            break;
        case OPT_PASSIN:
            s.passin = opt_arg();
            break;
        case OPT_DIGEST:
            s.digest = opt_arg();
            break;
        case OPT_LIST:
            s.list = opt_arg();
            break;
        case OPT_NULL:
            s.null_separated = 1;
            break;
        case OPT_R_CASES:
            if (!opt_rand(o))
                goto end;
            break;
        case OPT_PROV_CASES:
            if (!opt_provider(o))
                goto end;
            break;
        }
    }
    if (!check_usage(&s, given))
        goto opthelp;
    if (!app_RAND_load() || (s.curve != NULL && (nid = find_curve(s.curve)) == NID_undef))
        goto end;
    if (threads > 1 && !OSSL_set_max_threads(app_get0_libctx(), threads - 1))
        BIO_printf(bio_err, "%s: This build has no worker threads; using one\n", prog);

    if (s.action == OPT_GENKEY)
        ok = run_genkey(&s, nid);
    else if (s.action == OPT_SIGN || s.action == OPT_VERIFY)
        ok = run_files(&s);
    else
        ok = run_report(&s, nid);
    goto end;

opthelp:
    BIO_printf(bio_err, "%s: Use -help for summary.\n", prog);
end:
    if (!ok)
        ERR_print_errors(bio_err);
    release_engine(s.engine);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
