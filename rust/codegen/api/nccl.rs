// What nccl.h has and cudarc lacks, in cudarc's notation. The generator reads this; it is never compiled.

pub const NCCL_UNIQUE_ID_BYTES: c_int = 128;
pub const NCCL_CONFIG_UNDEF_INT: c_int = -2147483648;
pub const NCCL_SPLIT_NOCOLOR: c_int = -1;
#[since("2.27")]
pub const NCCL_WIN_DEFAULT: c_int = 0;
#[since("2.27")]
pub const NCCL_WIN_COLL_SYMMETRIC: c_int = 1;
#[since("2.27")]
pub const NCCL_CTA_POLICY_DEFAULT: c_int = 0;
#[since("2.27")]
pub const NCCL_CTA_POLICY_EFFICIENCY: c_int = 1;
#[since("2.27")]
pub const NCCL_SHRINK_DEFAULT: c_int = 0;
#[since("2.27")]
pub const NCCL_SHRINK_ABORT: c_int = 1;
#[since("2.28")]
pub const NCCL_WIN_REQUIRED_ALIGNMENT: c_int = 4096;
#[since("2.28")]
pub const NCCL_CTA_POLICY_ZERO: c_int = 2;
#[since("2.28")]
pub const NCCL_REVOKE_DEFAULT: c_int = 0;
#[since("2.29")]
pub const NCCL_SUSPEND_MEM: c_int = 1;
#[since("2.30")]
pub const NCCL_WIN_STRICT_ORDERING: c_int = 2;
#[since("2.30")]
pub const NCCL_API_MAGIC: c_uint = 0xcafebeef;

// Its last member lies in what cudarc has as padding.
pub struct ncclConfig_v22800 {
    pub size: usize,
    pub magic: c_uint,
    pub version: c_uint,
    pub blocking: c_int,
    pub cgaClusterSize: c_int,
    pub minCTAs: c_int,
    pub maxCTAs: c_int,
    pub netName: *const c_char,
    pub splitShare: c_int,
    pub trafficClass: c_int,
    pub commName: *const c_char,
    pub collnetEnable: c_int,
    pub CTAPolicy: c_int,
    pub shrinkShare: c_int,
    pub nvlsCTAs: c_int,
    pub nChannelsPerNetPeer: c_int,
    pub nvlinkCentricSched: c_int,
    pub graphUsageMode: c_int,
    pub numRmaCtx: c_int,
    pub maxP2pPeers: c_int,
    pub graphStreamOrdering: c_int,
}

// cudarc has this type as the struct itself, and each function as taking a pointer to it.
#[since("2.30")]
pub type ncclParamHandle_t = *mut ncclParamHandle;
#[since("2.30")]
pub unsafe fn ncclParamBind(out: *mut ncclParamHandle_t, key: *const c_char) -> ncclResult_t {}
#[since("2.30")]
pub unsafe fn ncclParamGet(h: ncclParamHandle_t, out: *mut c_void, maxLen: c_int, len: *mut c_int) -> ncclResult_t {}
#[since("2.30")]
pub unsafe fn ncclParamGetStr(h: ncclParamHandle_t, out: *mut *const c_char) -> ncclResult_t {}
#[since("2.30")]
pub unsafe fn ncclParamGetI8(h: ncclParamHandle_t, out: *mut i8) -> ncclResult_t {}
#[since("2.30")]
pub unsafe fn ncclParamGetI16(h: ncclParamHandle_t, out: *mut i16) -> ncclResult_t {}
#[since("2.30")]
pub unsafe fn ncclParamGetI32(h: ncclParamHandle_t, out: *mut i32) -> ncclResult_t {}
#[since("2.30")]
pub unsafe fn ncclParamGetI64(h: ncclParamHandle_t, out: *mut i64) -> ncclResult_t {}
#[since("2.30")]
pub unsafe fn ncclParamGetU8(h: ncclParamHandle_t, out: *mut u8) -> ncclResult_t {}
#[since("2.30")]
pub unsafe fn ncclParamGetU16(h: ncclParamHandle_t, out: *mut u16) -> ncclResult_t {}
#[since("2.30")]
pub unsafe fn ncclParamGetU32(h: ncclParamHandle_t, out: *mut u32) -> ncclResult_t {}
#[since("2.30")]
pub unsafe fn ncclParamGetU64(h: ncclParamHandle_t, out: *mut u64) -> ncclResult_t {}
