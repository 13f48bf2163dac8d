// The sort's kernels for a GPU. A group has at least one work item for each digit.

// Besides the counts of its run, a group notes for each tile how often each digit is in the run's earlier tiles.
kernel void IN_GROUPS count_digits(COUNT_PARAMETERS) {
    SHARED int so_far[DIGITS];
    if (ITEM < DIGITS) so_far[ITEM] = 0;
    FOR_EACH_TILE(count, run_length) {
        GLOBAL const Key* keys = ELEMENTS(const Key, from) + first;
        Key own[ITEMS];
        FOR_EACH_PLACE(STRIPED, length, own[k] = keys[place])
        if (ITEM < DIGITS) tile_counts[first / TILE * DIGITS + ITEM] = so_far[ITEM];
        BARRIER;
        FOR_EACH_PLACE(STRIPED, length, INCREMENT_SHARED(&so_far[digit_of(own[k], shift)]))
        BARRIER;
    }
    if (ITEM < DIGITS) counts[(int64) group_id(0) * DIGITS + ITEM] = so_far[ITEM];
}

// A team is 32 work items, which is a warp on CUDA. It has a consecutive part of the tile, and reads that in rows of 32.
#define TEAMS (GROUP / 32)
#define TEAM (ITEM / 32)
#define LANE (ITEM % 32)
#define IN_TEAMS(k) (TEAM * (32 * ITEMS) + (k) * 32 + LANE)

#if defined(ITEM_WORDS) && ITEM_BYTES <= 8
#define STAGES_VALUES
#endif

// CUDA's compiler cannot see where a pointer from shared memory leads, and would wait for each store before it loads the next pointer.
// The hint needs a pointer to char, or NVRTC 13.0 fails.
#define STORE(Type, start, index, value) \
    (BY_LANGUAGE(__builtin_assume(__isGlobal(start)), (void) 0), ((GLOBAL Type*) (start))[index] = value)

// How often each digit has been among a team's keys so far.
typedef struct {
    unsigned short counts[DIGITS];
#ifndef __CUDACC__
    // For each digit, a bit for each work item that has it in the current row.
    int lanes[DIGITS];
#endif
} Team;

// One use of this memory ends before the next begins.
typedef union {
    Team teams[TEAMS];
    Key keys[TILE];
#ifdef STAGES_VALUES
    Item values[TILE];
#endif
} Stage;

#ifdef __CUDACC__

#define TEAM_BARRIER __syncwarp()
#define CLEAR_LANES(team, digit)

// Returns a bit for each work item of the team that has the same digit. The team votes on one bit of it at a time.
HELPER uint32 lanes_with(int digit, Team* team) {
    uint32 alike = ~0u;
    UNROLLED for (int bit = 1; bit < DIGITS; bit *= 2) {
        uint32 agreeing;
        asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
            : "=r"(agreeing) : "r"(digit & bit));
        alike &= agreeing;
    }
    return alike;
}

#else

#define TEAM_BARRIER BARRIER
#define CLEAR_LANES(team, digit) (team)->lanes[digit] = 0

HELPER uint32 lanes_with(int digit, LOCAL Team* team) {
    atomic_or(&team->lanes[digit], 1 << LANE);
    BARRIER;
    return team->lanes[digit];
}

#endif

// Returns how many of the team's keys before this one have the same digit, and counts the current row.
HELPER int count_in_team(int digit, LOCAL Team* team) {
    uint32 alike = lanes_with(digit, team);
    int rank = team->counts[digit] + int_bit_count(alike & ((1u << LANE) - 1));
    TEAM_BARRIER;
    if (alike >> LANE == 1) {
        team->counts[digit] = rank + 1;
        CLEAR_LANES(team, digit);
    }
    TEAM_BARRIER;
    return rank;
}

// Each group sorts one tile in local memory. Keys with the same digit then go to consecutive places, which memory is fastest with.
kernel void IN_GROUPS move_keys(MOVE_PARAMETERS) {
    SHARED Stage stage;
    // A key goes to the target of its digit, plus its place in the sorted tile.
    GLOBAL char* SHARED key_targets[DIGITS];
#ifdef ITEM_WORDS
    GLOBAL char* SHARED value_targets[DIGITS];
#endif
    SHARED Value room[ROOM];
    int64 first = (int64) group_id(0) * TILE;
    int length = long_min(count - first, TILE), ranks[ITEMS];
    GLOBAL const Key* keys = ELEMENTS(const Key, from) + first;
    Key own[ITEMS];
    // A short tile is filled with a key that sorts last.
    Key last = rank_of(ALL_ONES) == ALL_ONES ? ALL_ONES : (Key) ~SIGN_BIT;
    UNROLLED for (int k = 0; k < ITEMS; k++) own[k] = last;
    FOR_EACH_PLACE(IN_TEAMS, length, own[k] = keys[place])
    int64 in_earlier_tiles = 0, in_all_tiles = 0;
    if (ITEM < DIGITS) {
        int run = group_id(0) / (int) (run_length / TILE);
        in_earlier_tiles = counts[(int64) run * DIGITS + ITEM] + tile_counts[(int64) group_id(0) * DIGITS + ITEM];
        in_all_tiles = counts[(int64) runs * DIGITS + ITEM];
    }
    UNROLLED for (int row = 0; row < DIGITS; row += 32) {
        stage.teams[TEAM].counts[row + LANE] = 0;
        CLEAR_LANES(&stage.teams[TEAM], row + LANE);
    }
    TEAM_BARRIER;
    UNROLLED for (int k = 0; k < ITEMS; k++) ranks[k] = count_in_team(digit_of(own[k], shift), &stage.teams[TEAM]);
    BARRIER;

    // One scan finds where each digit starts in the tile, in the low 16 bits, and where it starts in the whole output.
    int in_tile = 0;
    if (ITEM < DIGITS) {
        UNROLLED for (int team = 0; team < TEAMS; team++) in_tile += stage.teams[team].counts[ITEM];
    }
    Value total, starts = scan_group(in_all_tiles << 16 | in_tile, &total, room, INPUT);
    if (ITEM < DIGITS) {
        int start = starts & 0xffff;
        int64 offset = (starts >> 16) + in_earlier_tiles - start;
        key_targets[ITEM] = (GLOBAL char*) (ELEMENTS(Key, to) + offset);
#ifdef ITEM_WORDS
        value_targets[ITEM] = (GLOBAL char*) (ELEMENTS(Item, to_values) + offset);
#endif
        UNROLLED for (int team = 0; team < TEAMS; team++) {
            int in_team = stage.teams[team].counts[ITEM];
            stage.teams[team].counts[ITEM] = start;
            start += in_team;
        }
    }
    BARRIER;
    UNROLLED for (int k = 0; k < ITEMS; k++) ranks[k] += stage.teams[TEAM].counts[digit_of(own[k], shift)];
    BARRIER;
    UNROLLED for (int k = 0; k < ITEMS; k++) stage.keys[ranks[k]] = own[k];

#ifdef ITEM_WORDS
    GLOBAL const Item* values = ELEMENTS(const Item, from_values) + first;
#endif
#ifdef STAGES_VALUES
    Item own_values[ITEMS];
    FOR_EACH_PLACE(IN_TEAMS, length, own_values[k] = values[place])
#elif defined(ITEM_WORDS)
    // A large value fills most of what memory reads and writes at a time, so it goes straight to its place.
    FOR_EACH_PLACE(IN_TEAMS, length, STORE(Item, value_targets[digit_of(own[k], shift)], ranks[k], values[place]))
#endif
    BARRIER;
    UNROLLED for (int k = 0; k < ITEMS; k++) own[k] = stage.keys[STRIPED(k)];
    FOR_EACH_PLACE(STRIPED, length, STORE(Key, key_targets[digit_of(own[k], shift)], place, own[k]))

#ifdef STAGES_VALUES
    uint32 digits[(ITEMS + 3) / 4] = {0};
    UNROLLED for (int k = 0; k < ITEMS; k++) digits[k / 4] |= (uint32) digit_of(own[k], shift) << k % 4 * 8;
    BARRIER;
    FOR_EACH_PLACE(IN_TEAMS, length, stage.values[ranks[k]] = own_values[k])
    BARRIER;
    UNROLLED for (int k = 0; k < ITEMS; k++) own_values[k] = stage.values[STRIPED(k)];
    FOR_EACH_PLACE(STRIPED, length, STORE(Item, value_targets[digits[k / 4] >> k % 4 * 8 & 255], place, own_values[k]))
#endif
}
