package jcuda;

import org.ferrule.cuda.CU;
import org.ferrule.internal.jcuda.Args;

/** What this stands in for. */
public class JCudaVersion {
    private JCudaVersion() {}

    /** Returns the version of JCuda whose API this has. */
    public static String get() {
        return "12.6.0";
    }

    /** Returns whether NVIDIA's driver is installed. */
    public static boolean isAvailable() {
        return Args.api("cuda", Integer::toString, CU::cuDriverGetVersion).isInstalled();
    }
}
