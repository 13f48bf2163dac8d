// Where Java's view of cusparse.h differs from cudarc's, in cudarc's notation. The generator reads this; it is never
// compiled.

// C converts a descriptor to its constant type by itself, so Java has one record for both.
pub type cusparseConstDnMatDescr_t = cusparseDnMatDescr_t;
pub type cusparseConstDnVecDescr_t = cusparseDnVecDescr_t;
pub type cusparseConstSpMatDescr_t = cusparseSpMatDescr_t;
pub type cusparseConstSpVecDescr_t = cusparseSpVecDescr_t;

pub type FILE = c_void;
