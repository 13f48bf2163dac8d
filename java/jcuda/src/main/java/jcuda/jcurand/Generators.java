package jcuda.jcurand;

import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import jcuda.Pointer;
import org.ferrule.internal.jcuda.Args;

/** Where generators write, and the tables of the quasirandom ones. */
final class Generators {
    /** Those that write to the host's memory. cuRAND cannot be asked. */
    static final Set<Long> ON_HOST = ConcurrentHashMap.newKeySet();

    private Generators() {}

    static void check(Args args, curandGenerator generator, Pointer output) {
        if (!ON_HOST.contains(args.handle("generator", generator))) {
            args.address("outputPtr", output);
        } else if (args.target(args.require("outputPtr", output)) == null) {
            throw args.call.refuse(
                    "a generator from curandCreateGeneratorHost fills an array or a buffer of the host.");
        }
    }

    /** Each dimension has a vector for each bit. */
    static int[][] rows(int[] vectors) {
        return IntStream.range(0, vectors.length / Integer.SIZE)
                .mapToObj(row -> Arrays.copyOfRange(vectors, row * Integer.SIZE, (row + 1) * Integer.SIZE))
                .toArray(int[][]::new);
    }

    static long[][] rows(long[] vectors) {
        return IntStream.range(0, vectors.length / Long.SIZE)
                .mapToObj(row -> Arrays.copyOfRange(vectors, row * Long.SIZE, (row + 1) * Long.SIZE))
                .toArray(long[][]::new);
    }
}
