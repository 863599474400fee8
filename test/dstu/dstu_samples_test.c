/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */

/*
 * Usage: dstu_samples_test FOLDER
 *
 * Checks the signatures of files that others made.  Each must verify, and must fail once any
 * bit of its signature, of its signer's key or of what it signs is changed.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <openssl/cms.h>
#include <openssl/err.h>
#include <openssl/ocsp.h>
#include <openssl/ts.h>
#include "../testutil.h"
#include "common.h"

/* The suffix gives a file's type.  One with no signer has its own key. */
static const struct {
    const char *file, *signer, *detached;
} samples[] = {
    { "real/czo-2012-full.crl", "real/czo-root-2012.cer" },
    { "real/czo-old-b.cer" },
    { "real/czo-root-2012.cer" },
    { "real/czo-root-2020.cer" },
    { "real/czo-root-2026-kupyna.cer" },
    { "real/diia-ca.cer", "real/czo-root-2020.cer" },
    { "real/diia-content-stamp.tst", "real/diia-tsa-2023.cer" },
    { "real/diia-delta.crl", "real/diia-ca.cer" },
    { "real/diia-ocsp.cer", "real/diia-ca.cer" },
    { "real/diia-signature-stamp.tst", "real/diia-tsa-2023.cer" },
    { "real/diia-tsa-2023.cer", "real/czo-root-2020.cer" },
    { "real/ivk-ca-2011.cer", "real/czo-old-b.cer" },
    { "real/ivk-tsa-2012.cer", "real/ivk-ca-2011.cer" },
    { "real/jkurwa-self.cer" },
    { "real/tax-ca-2013.cer", "real/czo-root-2012.cer" },
    { "real/testca-company.cer", "real/testca-root.cer" },
    { "real/testca-full.crl", "real/testca-root.cer" },
    { "real/testca-ocsp.cer", "real/testca-root.cer" },
    { "real/testca-revoked.ocsp", "real/testca-ocsp.cer" },
    { "real/testca-root.cer" },
    { "made/gost-attached.p7s", "made/gost-signer.cer" },
    { "made/gost-ca.cer", "made/gost-root.cer" },
    { "made/gost-ca.crl", "made/gost-ca.cer" },
    { "made/gost-detached.p7s", "made/gost-signer.cer", "made/message.txt" },
    { "made/gost-message.tsr", "made/gost-tsa.cer" },
    { "made/gost-responder.cer", "made/gost-ca.cer" },
    { "made/gost-response.ocsp", "made/gost-responder.cer" },
    { "made/gost-revoked.cer", "made/gost-ca.cer" },
    { "made/gost-root.cer" },
    { "made/gost-signer.cer", "made/gost-ca.cer" },
    { "made/gost-tsa.cer", "made/gost-ca.cer" },
    { "made/kupyna256-attached.p7s", "made/kupyna256-signer.cer" },
    { "made/kupyna256-ca.cer", "made/kupyna256-root.cer" },
    { "made/kupyna256-ca.crl", "made/kupyna256-ca.cer" },
    { "made/kupyna256-request.csr" },
    { "made/kupyna256-responder.cer", "made/kupyna256-ca.cer" },
    { "made/kupyna256-revoked.cer", "made/kupyna256-ca.cer" },
    { "made/kupyna256-root.cer" },
    { "made/kupyna256-signer.cer", "made/kupyna256-ca.cer" },
    { "made/kupyna256-tsa.cer", "made/kupyna256-ca.cer" },
    { "made/self-m163-le-explicit-kupyna256.cer" },
    { "made/self-m163-le-named-gost.cer" },
    { "made/self-m173-le-explicit-kupyna512.cer" },
    { "made/self-m173-le-named-gost.cer" },
    { "made/self-m191-le-explicit-kupyna384.cer" },
    { "made/self-m191-le-named-gost.cer" },
    { "made/self-m233-le-explicit-kupyna512.cer" },
    { "made/self-m233-le-named-gost.cer" },
    { "made/self-m257-be-named-gost.cer" },
    { "made/self-m257-le-explicit-kupyna256.cer" },
    { "made/self-m257-le-named-gost.cer" },
    { "made/self-m257-le-owndke-gost.cer" },
    { "made/self-m431-le-explicit-kupyna256.cer" },
    { "made/self-m431-le-named-gost.cer" }
};

static const char *folder;

typedef struct {
    unsigned char *bytes;
    size_t len;
} SPAN;

typedef struct {
    SPAN file, signer, detached;
    /* A check that succeeds points these into the three above. */
    SPAN signature, key, content;
    /* The DER of what the last OCSP response that verified was found to say */
    SPAN decoded;
} SAMPLE;

static BIO *open_sample(const char *name)
{
    char *path = test_mk_file_path(folder, name);
    BIO *in = BIO_new_file(path, "rb");

    OPENSSL_free(path);
    return in;
}

static int read_sample(SPAN *span, const char *name)
{
    const size_t most = 1 << 16;
    BIO *in = open_sample(name);
    const int ok = TEST_ptr(in) && TEST_ptr(span->bytes = OPENSSL_malloc(most))
        && TEST_true(BIO_read_ex(in, span->bytes, most, &span->len)) && TEST_size_t_lt(span->len, most);

    BIO_free(in);
    return ok;
}

/* Sets |part|, unless it is set, to where the bytes stand in |whole|. */
static void locate(SPAN *part, const SPAN *whole, const unsigned char *bytes, size_t len)
{
    size_t at;

    for (at = 0; part->len == 0 && at + len <= whole->len; at++) {
        if (memcmp(whole->bytes + at, bytes, len) == 0) {
            part->bytes = whole->bytes + at;
            part->len = len;
        }
    }
}

static void locate_string(SPAN *part, const SPAN *whole, const ASN1_STRING *string)
{
    locate(part, whole, ASN1_STRING_get0_data(string), ASN1_STRING_length(string));
}

static void locate_item(SPAN *part, const SPAN *whole, const void *value, const ASN1_ITEM *type)
{
    unsigned char *encoded = NULL;
    const int len = part->len == 0 ? ASN1_item_i2d(value, &encoded, type) : 0;

    if (len > 0)
        locate(part, whole, encoded, len);
    OPENSSL_free(encoded);
}

static void *parse(const SPAN *span, const ASN1_ITEM *type)
{
    const unsigned char *p = span->bytes;

    return ASN1_item_d2i_ex(NULL, &p, (long)span->len, type, libctx, NULL);
}

/* In these three, the signature covers all else that the file says. */
static int check_certificate(SAMPLE *sample, X509 *signer)
{
    X509 *cert = parse(&sample->file, ASN1_ITEM_rptr(X509));
    const ASN1_BIT_STRING *signature;
    const int ok = cert != NULL && X509_verify(cert, X509_get0_pubkey(signer)) > 0;

    if (ok) {
        X509_get0_signature(&signature, NULL, cert);
        locate_string(&sample->signature, &sample->file, signature);
        sample->content = sample->file;
    }
    X509_free(cert);
    return ok;
}

static int check_crl(SAMPLE *sample, X509 *signer)
{
    X509_CRL *crl = parse(&sample->file, ASN1_ITEM_rptr(X509_CRL));
    const ASN1_BIT_STRING *signature;
    const int ok = crl != NULL && X509_CRL_verify(crl, X509_get0_pubkey(signer)) > 0;

    if (ok) {
        X509_CRL_get0_signature(crl, &signature, NULL);
        locate_string(&sample->signature, &sample->file, signature);
        sample->content = sample->file;
    }
    X509_CRL_free(crl);
    return ok;
}

static int check_request(SAMPLE *sample, X509 *signer)
{
    X509_REQ *request = parse(&sample->file, ASN1_ITEM_rptr(X509_REQ));
    const ASN1_BIT_STRING *signature;
    const int ok = request != NULL && X509_REQ_verify_ex(request, X509_REQ_get0_pubkey(request), libctx, NULL) > 0;

    if (ok) {
        X509_REQ_get0_signature(request, &signature, NULL);
        locate_string(&sample->signature, &sample->file, signature);
        locate_item(&sample->key, &sample->file, X509_REQ_get_X509_PUBKEY(request), ASN1_ITEM_rptr(X509_PUBKEY));
        sample->content = sample->file;
    }
    X509_REQ_free(request);
    return ok;
}

/*
 * One certificate has parameters in its outer signature algorithm and none in the inner, for
 * which X509_verify() refuses it.  Its signature is good all the same.
 */
static int check_certificate_body(SAMPLE *sample, X509 *signer)
{
    X509 *cert = parse(&sample->file, ASN1_ITEM_rptr(X509));
    EVP_MD_CTX *ctx = EVP_MD_CTX_new();
    const ASN1_BIT_STRING *signature;
    /* It follows a header of four bytes, and has such a header itself. */
    SPAN body = { sample->file.bytes + 4, 4 + (sample->file.bytes[6] << 8 | sample->file.bytes[7]) };
    int ok = cert != NULL && 4 + body.len < sample->file.len;

    if (ok) {
        X509_get0_signature(&signature, NULL, cert);
        locate_string(&sample->signature, &sample->file, signature);
        sample->content = body;
        ok = EVP_DigestVerifyInit_ex(ctx, NULL, "dstu34311", libctx, NULL, X509_get0_pubkey(signer), NULL) > 0
            && EVP_DigestVerify(ctx, sample->signature.bytes, sample->signature.len, body.bytes, body.len) > 0;
    }
    EVP_MD_CTX_free(ctx);
    X509_free(cert);
    return ok;
}

static int check_ocsp(SAMPLE *sample, X509 *signer)
{
    OCSP_RESPONSE *response = parse(&sample->file, ASN1_ITEM_rptr(OCSP_RESPONSE));
    OCSP_BASICRESP *basic = response != NULL ? OCSP_response_get1_basic(response) : NULL;
    STACK_OF(X509) *signers = sk_X509_new_null();
    const int ok = basic != NULL && sk_X509_push(signers, signer) > 0
        && OCSP_basic_verify(basic, signers, NULL, OCSP_NOINTERN | OCSP_NOVERIFY) > 0;
    int len;

    if (ok) {
        locate_string(&sample->signature, &sample->file, OCSP_resp_get0_signature(basic));
        OPENSSL_free(sample->decoded.bytes);
        sample->decoded.bytes = NULL;
        len = i2d_OCSP_RESPDATA(OCSP_resp_get0_respdata(basic), &sample->decoded.bytes);
        sample->decoded.len = len > 0 ? len : 0;
        locate(&sample->content, &sample->file, sample->decoded.bytes, sample->decoded.len);
    }
    sk_X509_free(signers);
    OCSP_BASICRESP_free(basic);
    OCSP_RESPONSE_free(response);
    return ok;
}

static int check_document(SAMPLE *sample, X509 *signer)
{
    const unsigned char *p = sample->file.bytes;
    CMS_ContentInfo *cms = CMS_ContentInfo_new_ex(libctx, NULL);
    BIO *detached = sample->detached.len > 0 ? BIO_new_mem_buf(sample->detached.bytes, (int)sample->detached.len) : NULL;
    STACK_OF(X509) *signers = sk_X509_new_null();
    const int ok = d2i_CMS_ContentInfo(&cms, &p, (long)sample->file.len) != NULL && sk_X509_push(signers, signer) > 0
        && CMS_verify(cms, signers, NULL, detached, NULL, CMS_BINARY | CMS_NOINTERN | CMS_NO_SIGNER_CERT_VERIFY) > 0;

    if (ok) {
        locate_string(&sample->signature, &sample->file,
            CMS_SignerInfo_get0_signature(sk_CMS_SignerInfo_value(CMS_get0_SignerInfos(cms), 0)));
        if (detached != NULL)
            sample->content = sample->detached;
        else
            locate_string(&sample->content, &sample->file, *CMS_get0_content(cms));
    }
    sk_X509_free(signers);
    BIO_free(detached);
    CMS_ContentInfo_free(cms);
    return ok;
}

/* Leaves of a timestamp response only its token, which is a signed document. */
static int extract_token(SPAN *file)
{
    const unsigned char *in = file->bytes;
    unsigned char *out = file->bytes;
    TS_RESP *response = d2i_TS_RESP(NULL, &in, (long)file->len);
    const int len = response != NULL ? i2d_PKCS7(TS_RESP_get_token(response), &out) : 0;

    TS_RESP_free(response);
    file->len = len;
    return TEST_int_gt(len, 0);
}

static int verifies(SAMPLE *sample, const char *name)
{
    const char *type = strrchr(name, '.');
    X509 *signer = NULL;
    int ok;

    if (strcmp(type, ".csr") == 0)
        return check_request(sample, NULL);
    if ((signer = parse(&sample->signer, ASN1_ITEM_rptr(X509))) == NULL)
        return 0;
    locate_item(&sample->key, &sample->signer, X509_get_X509_PUBKEY(signer), ASN1_ITEM_rptr(X509_PUBKEY));
    if (strcmp(name, "real/testca-root.cer") == 0)
        ok = check_certificate_body(sample, signer);
    else if (strcmp(type, ".cer") == 0)
        ok = check_certificate(sample, signer);
    else if (strcmp(type, ".crl") == 0)
        ok = check_crl(sample, signer);
    else if (strcmp(type, ".ocsp") == 0)
        ok = check_ocsp(sample, signer);
    else
        ok = check_document(sample, signer);
    X509_free(signer);
    return ok;
}

/*
 * An OCSP signature is on the DER of what the response says (RFC 6960, 4.2.1), and not on its
 * bytes.  OpenSSL ignores the "constructed" bit of a list's tag, so a change to that leaves
 * the content as it was.  Such a file may verify, if it decodes to exactly what was signed.
 */
static int changes_fail(SAMPLE *sample, const char *name, SPAN part, const char *what)
{
    size_t bit;
    int ok = TEST_size_t_gt(part.len, 0), accepted;

    for (bit = 0; ok && bit < 8 * part.len; bit++) {
        part.bytes[bit / 8] ^= 1 << bit % 8;
        accepted = verifies(sample, name);
        part.bytes[bit / 8] ^= 1 << bit % 8;
        if (accepted && !(ok = TEST_mem_eq(sample->decoded.bytes, sample->decoded.len, part.bytes, part.len)))
            TEST_note("it verifies with bit %zu of the %s changed", bit, what);
    }
    return ok;
}

static int test_sample(int i)
{
    const char *name = samples[i].file;
    SAMPLE sample = { { NULL } };
    const int ok = read_sample(&sample.file, name)
        && read_sample(&sample.signer, samples[i].signer != NULL ? samples[i].signer : name)
        && (samples[i].detached == NULL || read_sample(&sample.detached, samples[i].detached))
        && (strstr(name, ".tsr") == NULL || extract_token(&sample.file))
        && TEST_true(verifies(&sample, name))
        && changes_fail(&sample, name, sample.signature, "signature")
        && changes_fail(&sample, name, sample.key, "key")
        && changes_fail(&sample, name, sample.content, "content")
        && TEST_true(verifies(&sample, name));

    if (!ok)
        TEST_note("in %s", name);
    OPENSSL_free(sample.file.bytes);
    OPENSSL_free(sample.signer.bytes);
    OPENSSL_free(sample.detached.bytes);
    OPENSSL_free(sample.decoded.bytes);
    return ok;
}

static int digest_is(const char *name, const unsigned char *message, size_t len, const char *hex)
{
    BYTES digest, expected;

    der(&expected, hex);
    return TEST_true(EVP_Q_digest(libctx, strcmp(name, "gost") == 0 ? "dstu34311" : name, NULL, message, len,
               digest.bytes, &digest.len))
        && TEST_mem_eq(digest.bytes, digest.len, expected.bytes, expected.len);
}

/* "sig NAME KEY DIGEST SIGNATURE", "hash NAME MESSAGE DIGEST", or "NAME LENGTH DIGEST" of 00 01 02 ... */
static int line_holds(const char *line)
{
    static unsigned char counting[100000];
    char word[4][512];
    BYTES first, second, third;
    EVP_PKEY *key;
    unsigned long len, i;
    int ok;

    if (sscanf(line, "sig %511s %511s %511s %511s", word[0], word[1], word[2], word[3]) == 4) {
        der(&first, word[1]);
        der(&second, word[2]);
        der(&third, word[3]);
        ok = TEST_ptr(key = decode_key(&first)) && TEST_int_eq(verify_digest(key, NULL, &second, &third), 1);
        EVP_PKEY_free(key);
        return ok;
    }
    if (sscanf(line, "hash %511s %511s %511s", word[0], word[1], word[2]) == 3) {
        der(&first, word[1]);
        return digest_is(word[0], first.bytes, first.len, word[2]);
    }
    if (!TEST_int_eq(sscanf(line, "%511s %lu %511s", word[0], &len, word[1]), 3) || !TEST_ulong_le(len, sizeof(counting)))
        return 0;
    for (i = 0; i < len; i++)
        counting[i] = (unsigned char)i;
    return digest_is(word[0], counting, len, word[1]);
}

static int test_known_answers(int i)
{
    BIO *in = open_sample(i == 0 ? "real/known-answers.txt" : "made/hash-vectors.txt");
    char line[1024];
    int ok = TEST_ptr(in), lines = 0;

    while (ok && BIO_gets(in, line, sizeof(line)) > 0) {
        if (line[0] != '#') {
            ok = line_holds(line);
            lines++;
        }
    }
    BIO_free(in);
    return ok && TEST_int_gt(lines, 0);
}

OPT_TEST_DECLARE_USAGE("folder\n")

int setup_tests(void)
{
    /* OCSP knows only the default library context. */
    if (!test_skip_common_options() || !TEST_ptr(folder = test_get_argument(0)) || !load_providers(NULL))
        return 0;
    ADD_ALL_TESTS(test_sample, OSSL_NELEM(samples));
    ADD_ALL_TESTS(test_known_answers, 2);
    return 1;
}

void cleanup_tests(void)
{
    unload_providers();
}
