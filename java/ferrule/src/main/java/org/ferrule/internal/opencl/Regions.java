package org.ferrule.internal.opencl;

import static org.ferrule.opencl.CLChannelOrder.*;
import static org.ferrule.opencl.CLChannelType.*;
import static org.ferrule.opencl.CLMemObjectType.*;

import org.ferrule.internal.call.Extents;
import org.ferrule.opencl.CL;
import org.ferrule.opencl.CLChannelOrder;
import org.ferrule.opencl.CLChannelType;
import org.ferrule.opencl.CLImageDesc;
import org.ferrule.opencl.CLImageFormat;
import org.ferrule.opencl.CLImageInfo;
import org.ferrule.opencl.CLMem;
import org.ferrule.opencl.CLMemInfo;

/** How many bytes of host memory a rectangle or an image takes. A pitch of 0 means no gaps. */
public final class Regions {
    private Regions() {}

    public static long inBuffer(long[] origin, long[] region, long rowPitch, long slicePitch) {
        long row = rowPitch == 0 ? region[0] : rowPitch;
        long firstSlice = Extents.rows(origin[0], origin[1], region[0], region[1], row);
        return Extents.slices(
                firstSlice, origin[2], region[2], slicePitch == 0 ? Extents.times(region[1], row) : slicePitch);
    }

    public static long inImage(CLMem image, long[] region, long rowPitch, long slicePitch) {
        long width = Extents.times(region[0], CL.clGetImageInfoLong(image, CLImageInfo.CL_IMAGE_ELEMENT_SIZE));
        // The rows of an array of 1D images are its slices. Drivers differ on which pitch counts, so both must fit.
        boolean isArray = CL.clGetMemObjectInfoInt(image, CLMemInfo.CL_MEM_TYPE) == CL_MEM_OBJECT_IMAGE1D_ARRAY;
        long row = isArray ? Math.max(rowPitch, slicePitch) : rowPitch;
        return inBuffer(new long[3], new long[] {width, region[1], region[2]}, row, slicePitch);
    }

    /** A depth image is filled with one float, and any other with four numbers of 4 bytes. */
    public static long ofFillColor(CLMem image) {
        int channelOrder = CL.clGetImageInfoInts(image, CLImageInfo.CL_IMAGE_FORMAT)[0];
        return channelOrder == CL_DEPTH ? Float.BYTES : 4 * Float.BYTES;
    }

    public static long ofImage(CLImageFormat format, CLImageDesc image) {
        int type = image.image_type();
        boolean hasRows =
                type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
        long depth = switch (type) {
            case CL_MEM_OBJECT_IMAGE3D -> image.image_depth();
            case CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE2D_ARRAY -> image.image_array_size();
            default -> 1;
        };
        long height = hasRows ? image.image_height() : 1;
        return ofImage(format, image.image_width(), height, depth, image.image_row_pitch(), image.image_slice_pitch());
    }

    /** A driver may copy the gap after the last row as well. */
    public static long ofImage(
            CLImageFormat format, long width, long height, long depth, long rowPitch, long slicePitch) {
        long row = Math.max(Extents.checked(rowPitch), Extents.times(width, pixelSize(format)));
        return Extents.times(Math.max(Extents.checked(slicePitch), Extents.times(row, height)), depth);
    }

    private static int pixelSize(CLImageFormat format) {
        int type = format.image_channel_data_type();
        return switch (type) {
            case CL_UNORM_SHORT_565, CL_UNORM_SHORT_555 -> 2;
            case CL_UNORM_INT_101010, CL_UNORM_INT_101010_2, CL_UNORM_INT_2_101010_EXT, CL_UNORM_INT24 -> 4;
            case CL_SNORM_INT8, CL_UNORM_INT8, CL_SIGNED_INT8, CL_UNSIGNED_INT8 -> channels(format);
            case CL_SNORM_INT16, CL_UNORM_INT16, CL_SIGNED_INT16, CL_UNSIGNED_INT16, CL_HALF_FLOAT ->
                2 * channels(format);
            case CL_SIGNED_INT32, CL_UNSIGNED_INT32, CL_FLOAT -> 4 * channels(format);
            default -> throw unknown(CLChannelType.stringFor(type));
        };
    }

    private static int channels(CLImageFormat format) {
        return switch (format.image_channel_order()) {
            case CL_R, CL_A, CL_INTENSITY, CL_LUMINANCE, CL_DEPTH -> 1;
            case CL_RG, CL_RA, CL_Rx, CL_DEPTH_STENCIL -> 2;
            case CL_RGB, CL_sRGB, CL_RGx -> 3;
            case CL_RGBA, CL_BGRA, CL_ARGB, CL_ABGR, CL_RGBx, CL_sRGBA, CL_sBGRA, CL_sRGBx -> 4;
            default -> throw unknown(CLChannelOrder.stringFor(format.image_channel_order()));
        };
    }

    private static IllegalArgumentException unknown(String format) {
        return new IllegalArgumentException("The size of a pixel is not known for " + format
                + ", so host memory cannot be checked. Create the image without it, and write it afterwards.");
    }
}
