import org.jspecify.annotations.NullMarked;

/** OpenCL and CUDA for Java. Start at {@link org.ferrule.Device}. */
@NullMarked
module org.ferrule {
    requires static org.jspecify;

    exports org.ferrule;
    exports org.ferrule.cuda;
    exports org.ferrule.cuda.nvrtc;
    exports org.ferrule.error;
    exports org.ferrule.memory;
    exports org.ferrule.opencl;
}
