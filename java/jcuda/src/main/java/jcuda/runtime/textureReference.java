package jcuda.runtime;

import jcuda.NativePointerObject;
import org.ferrule.internal.dropin.Names;
import org.jspecify.annotations.Nullable;

/** A texture reference, which no function of the runtime has taken since CUDA 12. */
public class textureReference extends NativePointerObject {
    public int normalized;
    public int filterMode;
    public int[] addressMode = new int[3];
    public @Nullable cudaChannelFormatDesc channelDesc;
    public int sRGB;
    public int maxAnisotropy;
    public int mipmapFilterMode;
    public float mipmapLevelBias;
    public float minMipmapLevelClamp;
    public float maxMipmapLevelClamp;
    public int disableTrilinearOptimization;

    /** Makes an empty one. */
    public textureReference() {}

    @Override
    public String toString() {
        return "textureReference[" + Names.ofFields(this, ",") + "]";
    }
}
