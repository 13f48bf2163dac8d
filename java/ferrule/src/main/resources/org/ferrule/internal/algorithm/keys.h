// The order of Arrays.sort. A key is moved as its bits, which are of the unsigned type Key, so that no NaN changes on the way.

#define KEY_BITS (8 * (int) sizeof(Key))
#define ALL_ONES ((Key) -1)
#define SIGN_BIT ((Key) ((Key) 1 << (KEY_BITS - 1)))

#if defined(FLOAT_KEYS)
#define is_nan_key(key) (((key) & ~SIGN_BIT) > (Key) (sizeof(Key) == 4 ? 0x7f800000 : (uint64) 0x7ff << 52))
#else
#define is_nan_key(key) false
#endif

// Returns an unsigned number that is the greater, the later a key comes. All NaNs are equal, and come last.
HELPER Key rank_of(Key key) {
#if defined(FLOAT_KEYS)
    return is_nan_key(key) ? ALL_ONES : key ^ (key & SIGN_BIT ? ALL_ONES : SIGN_BIT);
#elif defined(SIGNED_KEYS)
    return key ^ SIGN_BIT;
#else
    return key;
#endif
}

#define DIGITS 256

// The shift is less than the key's width, or than 32.
HELPER int digit_of(Key key, int shift) { return (int) (rank_of(key) >> shift) & (DIGITS - 1); }
