/* OpenSSL 3's own key generation follows SP 800-56B, whose auxiliary primes take several times as long as the key's two
 * and add no strength at these sizes. Like Go, we take two random primes. */
#include "template/functions/rsa.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <stdatomic.h>

DEFINE_CLEANUP(BIGNUM, BN_clear_free)
DEFINE_CLEANUP(BN_CTX, BN_CTX_free)
DEFINE_CLEANUP(BN_GENCB, BN_GENCB_free)
DEFINE_CLEANUP(EVP_PKEY_CTX, EVP_PKEY_CTX_free)
DEFINE_CLEANUP(OSSL_PARAM, OSSL_PARAM_free)
DEFINE_CLEANUP(OSSL_PARAM_BLD, OSSL_PARAM_BLD_free)

/* FIPS 186-5 wants the two primes to differ somewhere in so many of their first bits. */
enum { DISTINCT_BITS = 100 };

/* One prime can take ten times as long as the next, so no thread has a prime of its own to find: each looks until
 * there are enough. */
struct search {
    int bits;
    BIGNUM **primes;
    size_t wanted;
    atomic_size_t claimed;
};

struct searcher {
    struct search *search;
    BIGNUM **place; /* in search->primes, once it has claimed one */
};

static bool claim_place(struct searcher *searcher)
{
    struct search *search = searcher->search;
    if (!searcher->place) {
        size_t index = atomic_fetch_add(&search->claimed, 1);
        searcher->place = index < search->wanted ? &search->primes[index] : NULL;
    }
    return searcher->place;
}

/* Half of the work is to confirm a number that has passed one round of testing, and is all but sure to pass the rest.
 * It claims its place then, so that the others do not look for a prime too many. */
static int goes_on(int stage, int round, BN_GENCB *callback)
{
    enum { PASSED_A_ROUND = 1 };
    struct searcher *searcher = BN_GENCB_get_arg(callback);
    if (stage == PASSED_A_ROUND && round >= 0)
        return claim_place(searcher);
    return searcher->place || searcher->search->claimed < searcher->search->wanted;
}

static int find_primes(UNUSED size_t index, UNUSED struct arena *arena, void *context, UNUSED struct error **error)
{
    struct search *search = context;
    struct searcher searcher = { search };
    CLEANUP(BN_CTX_free) BN_CTX *scratch = must_allocate(BN_CTX_secure_new());
    CLEANUP(BN_GENCB_free) BN_GENCB *callback = must_allocate(BN_GENCB_new());
    BN_GENCB_set(callback, goes_on, &searcher);
    while (searcher.place || search->claimed < search->wanted) {
        CLEANUP(BN_clear_free) BIGNUM *prime = must_allocate(BN_secure_new());
        BN_set_flags(prime, BN_FLG_CONSTTIME);
        if (!BN_generate_prime_ex2(prime, search->bits, false, NULL, NULL, callback, scratch))
            break;
        bool exponent_has_inverse = BN_mod_word(prime, RSA_F4) != 1;
        if (exponent_has_inverse && claim_place(&searcher)) {
            *searcher.place = steal_pointer(&prime);
            searcher.place = NULL;
        }
    }
    return 0;
}

enum part { N, E, D, P, Q, D_MOD_P, D_MOD_Q, Q_INVERSE, PART_COUNT };

static BIGNUM *new_secret(BN_CTX *scratch)
{
    BIGNUM *number = must_allocate(BN_CTX_get(scratch));
    BN_set_flags(number, BN_FLG_CONSTTIME);
    return number;
}

/* The rest of a key from its primes, as RFC 8017 defines it. */
static bool derive(BIGNUM *const *parts, int bits, BN_CTX *scratch)
{
    BIGNUM *below_p = new_secret(scratch), *below_q = new_secret(scratch), *gap = new_secret(scratch);
    BIGNUM *product = new_secret(scratch), *divisor = new_secret(scratch), *multiple = new_secret(scratch);
    return BN_sub(gap, parts[P], parts[Q]) && BN_num_bits(gap) > bits / 2 - DISTINCT_BITS &&
           BN_mul(parts[N], parts[P], parts[Q], scratch) && BN_num_bits(parts[N]) == bits &&
           BN_set_word(parts[E], RSA_F4) && BN_sub(below_p, parts[P], BN_value_one()) &&
           BN_sub(below_q, parts[Q], BN_value_one()) && BN_mul(product, below_p, below_q, scratch) &&
           BN_gcd(divisor, below_p, below_q, scratch) && BN_div(multiple, NULL, product, divisor, scratch) &&
           BN_mod_inverse(parts[D], parts[E], multiple, scratch) && BN_num_bits(parts[D]) > bits / 2 &&
           BN_mod(parts[D_MOD_P], parts[D], below_p, scratch) && BN_mod(parts[D_MOD_Q], parts[D], below_q, scratch) &&
           BN_mod_inverse(parts[Q_INVERSE], parts[Q], parts[P], scratch);
}

static EVP_PKEY *key_of_parts(BIGNUM *const *parts)
{
    static const char *const names[PART_COUNT] = {
        [N] = OSSL_PKEY_PARAM_RSA_N,
        [E] = OSSL_PKEY_PARAM_RSA_E,
        [D] = OSSL_PKEY_PARAM_RSA_D,
        [P] = OSSL_PKEY_PARAM_RSA_FACTOR1,
        [Q] = OSSL_PKEY_PARAM_RSA_FACTOR2,
        [D_MOD_P] = OSSL_PKEY_PARAM_RSA_EXPONENT1,
        [D_MOD_Q] = OSSL_PKEY_PARAM_RSA_EXPONENT2,
        [Q_INVERSE] = OSSL_PKEY_PARAM_RSA_COEFFICIENT1,
    };
    CLEANUP(OSSL_PARAM_BLD_free) OSSL_PARAM_BLD *builder = must_allocate(OSSL_PARAM_BLD_new());
    for (size_t i = 0; i < PART_COUNT; i++)
        if (!OSSL_PARAM_BLD_push_BN(builder, names[i], parts[i]))
            return NULL;
    CLEANUP(OSSL_PARAM_free) OSSL_PARAM *parameters = must_allocate(OSSL_PARAM_BLD_to_param(builder));
    CLEANUP(EVP_PKEY_CTX_free) EVP_PKEY_CTX *maker = EVP_PKEY_CTX_new_from_name(NULL, "RSA", NULL);
    EVP_PKEY *key = NULL;
    if (maker && EVP_PKEY_fromdata_init(maker) > 0)
        EVP_PKEY_fromdata(maker, &key, EVP_PKEY_KEYPAIR, parameters);
    return key;
}

static EVP_PKEY *key_of_primes(BIGNUM *p, BIGNUM *q, int bits)
{
    CLEANUP(BN_CTX_free) BN_CTX *scratch = must_allocate(BN_CTX_secure_new());
    BN_CTX_start(scratch);
    BIGNUM *parts[PART_COUNT] = { [P] = p, [Q] = q };
    for (size_t i = 0; i < PART_COUNT; i++)
        parts[i] = parts[i] ? parts[i] : new_secret(scratch);
    EVP_PKEY *key = derive(parts, bits, scratch) ? key_of_parts(parts) : NULL;
    BN_CTX_end(scratch);
    return key;
}

static void generate_from_primes(EVP_PKEY **keys, size_t count, int bits)
{
    cleanup_arena struct arena *arena = arena_new();
    struct search search = { bits / 2, arena_calloc(arena, 2 * count, sizeof(BIGNUM *)), 2 * count };
    parallel_each(arena, PARALLEL_MAX_THREADS, find_primes, &search, NULL);
    ERR_clear_error(); /* of the search that was called off */
    for (size_t i = 0; i < count; i++) {
        CLEANUP(BN_clear_free) BIGNUM *p = search.primes[2 * i];
        CLEANUP(BN_clear_free) BIGNUM *q = search.primes[2 * i + 1];
        keys[i] = p && q ? key_of_primes(p, q, bits) : NULL;
    }
}

bool rsa_generate(EVP_PKEY **keys, size_t count, int bits)
{
    /* A system that is set to FIPS mode gets the validated method, and so does a key that ours could not make. */
    memset((void *)keys, 0, count * sizeof(EVP_PKEY *));
    if (!EVP_default_properties_is_fips_enabled(NULL))
        generate_from_primes(keys, count, bits);
    for (size_t i = 0; i < count; i++) {
        if (!keys[i])
            keys[i] = EVP_PKEY_Q_keygen(NULL, NULL, "RSA", (size_t)bits);
        if (!keys[i])
            return false;
    }
    return true;
}
