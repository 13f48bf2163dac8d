package org.ferrule.internal.kernel;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.internal.interop.ObjectAccess;
import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.layout.Layouts;
import org.jspecify.annotations.Nullable;

/** The copy on a device of one Java array, for one launch. The rows of an array of arrays lie one after the other there. */
final class JavaArray {
    /** The longest array that every JVM can make. */
    private static final int MOST_ELEMENTS = Integer.MAX_VALUE - 8;

    /** The most bytes of records that are downloaded at a time. */
    private static final int BLOCK_BYTES = 64 << 20;

    boolean isWritten;
    /** It stays true only if every use of the array replaces all its elements unread. */
    boolean isOverwritten = true;

    private final Device device;
    private final Class<?> element;
    /** The arrays that hold elements. A plain array is its own only row. */
    private final List<Object> rows = new ArrayList<>();

    private final int rowLength;
    private final int length;

    private @Nullable DeviceArray<?> elements;
    private @Nullable DeviceArray<boolean[]> presence;

    /** {@code seen} has the arrays and rows of the launch so far, by identity. */
    JavaArray(Device device, Node node, Object array, Set<Object> seen) {
        this.device = device;
        this.element = elementOf(array.getClass());
        int dimensions = array.getClass().descriptorString().lastIndexOf('[') + 1;
        int[] lengths = new int[dimensions];
        for (int dimension = 0; dimension < dimensions; dimension++) {
            lengths[dimension] = Node.length(array, dimension);
        }
        collectRows(node, array, lengths, 0, "", seen);
        this.rowLength = lengths[dimensions - 1];
        long total = (long) rowLength * rows.size();
        if (total > MOST_ELEMENTS) {
            throw new IllegalArgumentException(node.name() + " has " + total
                    + " elements in all, which an int cannot index. Give the kernel some of its rows at a time.");
        }
        this.length = (int) total;
    }

    /** Returns the type of an array class's innermost elements. */
    static Class<?> elementOf(Class<?> type) {
        return type.isArray() ? elementOf(type.getComponentType()) : type;
    }

    int length() {
        return length;
    }

    DeviceArray<?> elements(List<DeviceArray<?>> temporary) {
        if (elements == null) {
            elements = ObjectAccess.get().kernels().scratch(device, element.arrayType(), length);
            temporary.add(elements);
        }
        return elements;
    }

    DeviceArray<?> presence(List<DeviceArray<?>> temporary) {
        if (presence == null) {
            presence = ObjectAccess.get().kernels().scratch(device, boolean[].class, length);
            temporary.add(presence);
        }
        return presence;
    }

    boolean isOnDevice() {
        return elements != null || presence != null;
    }

    void upload() {
        if (isOverwritten || !isOnDevice()) {
            return;
        }
        Object flat = rows.size() == 1 ? rows.get(0) : Array.newInstance(element, length);
        for (int row = 0; rows.size() > 1 && row < rows.size(); row++) {
            System.arraycopy(rows.get(row), 0, flat, row * rowLength, rowLength);
        }
        if (presence != null) {
            uploadWithNulls((Object[]) flat, presence);
        } else if (elements != null) {
            upload(elements, flat);
        }
    }

    /** Returns the step that puts the elements into the Java array. An array that needs converting is read before that. */
    Runnable download() {
        DeviceArray<?> source = elements;
        if (!isWritten) {
            return () -> {};
        } else if (source != null && element.isPrimitive() && rows.size() == 1) {
            return () -> download(source, rows.get(0));
        }
        Object flat = presence != null
                ? downloadWithNulls(presence)
                : Objects.requireNonNull(source).download();
        return () -> {
            for (int row = 0; row < rows.size(); row++) {
                System.arraycopy(flat, row * rowLength, rows.get(row), 0, rowLength);
            }
        };
    }

    private void uploadWithNulls(@Nullable Object[] records, DeviceArray<boolean[]> flags) {
        boolean[] isPresent = new boolean[length];
        Object filler = null;
        for (int i = 0; i < length; i++) {
            isPresent[i] = records[i] != null;
            filler = filler == null ? records[i] : filler;
        }
        flags.upload(isPresent);
        if (elements != null && filler != null) {
            @Nullable Object[] filled = records.clone();
            for (int i = 0; i < length; i++) {
                filled[i] = isPresent[i] ? filled[i] : filler;
            }
            upload(elements, filled);
        }
    }

    /** The bytes of a null element may be anything, so no constructor is run on them. */
    private Object downloadWithNulls(DeviceArray<boolean[]> flags) {
        boolean[] isPresent = flags.download();
        @Nullable Object[] records = (Object[]) Array.newInstance(element, length);
        if (elements != null && IntStream.range(0, length).allMatch(i -> isPresent[i])) {
            download(elements, records);
            return records;
        }
        Layout layout = Layouts.ofRecord(element, device.info().backend());
        int perBlock = Math.max(1, BLOCK_BYTES / layout.size());
        for (int start = 0; start < length; start += Math.min(perBlock, length - start)) {
            int count = Math.min(perBlock, length - start);
            ByteBuffer bytes = elements == null
                    ? null
                    : ByteBuffer.wrap(elements.slice(start, start + count)
                            .as(byte[].class)
                            .download());
            for (int i = start; i < start + count; i++) {
                if (isPresent[i]) {
                    records[i] = bytes == null
                            ? Array.get(rows.get(i / rowLength), i % rowLength)
                            : layout.codec().read(bytes, (i - start) * layout.size());
                }
            }
        }
        return records;
    }

    private void collectRows(Node node, Object array, int[] lengths, int depth, String place, Set<Object> seen) {
        String problem = Array.getLength(array) != lengths[depth]
                ? "has " + Array.getLength(array) + " elements, unlike the first row's " + lengths[depth]
                : !seen.add(array) && lengths[depth] > 0
                        ? "is also another row, or another of the kernel's arrays"
                        : null;
        if (problem != null) {
            throw badRow(node, place, problem);
        } else if (depth == lengths.length - 1) {
            rows.add(array);
            return;
        }
        @Nullable Object[] children = (Object[]) array;
        for (int i = 0; i < children.length; i++) {
            Object child = children[i];
            if (child == null) {
                throw badRow(node, place + "[" + i + "]", "is null");
            }
            collectRows(node, child, lengths, depth + 1, place + "[" + i + "]", seen);
        }
    }

    private static IllegalArgumentException badRow(Node node, String place, String problem) {
        String subject = place.isEmpty() ? "it" : "its row " + place;
        return new IllegalArgumentException(node.name() + " cannot be copied to a device, because " + subject + " "
                + problem + ". An array of arrays must be rectangular, and have rows of its own.");
    }

    private static <A> void upload(DeviceArray<A> array, Object source) {
        array.upload(array.type().cast(source));
    }

    private static <A> void download(DeviceArray<A> array, Object target) {
        array.download(array.type().cast(target));
    }
}
