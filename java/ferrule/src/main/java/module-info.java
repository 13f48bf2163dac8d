import org.jspecify.annotations.NullMarked;

/** OpenCL and CUDA for Java. Start at {@link org.ferrule.Device}. */
@NullMarked
@SuppressWarnings("module") // The other artifacts are built after this one.
module org.ferrule {
    requires static jdk.jfr;
    requires static org.jspecify;

    exports org.ferrule;
    exports org.ferrule.cuda;
    exports org.ferrule.cuda.cublas;
    exports org.ferrule.cuda.cublaslt;
    exports org.ferrule.cuda.cudnn;
    exports org.ferrule.cuda.cufft;
    exports org.ferrule.cuda.curand;
    exports org.ferrule.cuda.cusolver;
    exports org.ferrule.cuda.cusparse;
    exports org.ferrule.cuda.nccl;
    exports org.ferrule.cuda.nvrtc;
    exports org.ferrule.cuda.runtime;
    exports org.ferrule.error;
    exports org.ferrule.memory;
    exports org.ferrule.opencl;
    exports org.ferrule.parallel;
    exports org.ferrule.internal.jni to
            org.ferrule.foreign,
            jcuda,
            jocl;
    exports org.ferrule.internal.life to
            org.ferrule.foreign,
            jcuda,
            jocl;
    exports org.ferrule.internal.host to
            org.ferrule.foreign,
            jcuda,
            jocl;
    exports org.ferrule.internal.call to
            jcuda,
            jocl;
    exports org.ferrule.internal.cuda to
            jcuda;
    exports org.ferrule.internal.dropin to
            jcuda,
            jocl;
    exports org.ferrule.internal.opencl to
            jocl;
    exports org.ferrule.internal.layout to
            org.ferrule.foreign;
}
