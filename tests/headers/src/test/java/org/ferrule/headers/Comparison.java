package org.ferrule.headers;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.ferrule.headers.Claims.Claim;
import org.ferrule.headers.Claims.Kind;

/** Java's claims, held against one version of the headers. */
final class Comparison {
    final List<String> mismatches = new ArrayList<>();
    /** The structs, members, constants and functions that both sides have. */
    final Set<String> shared = new TreeSet<>();

    private final Map<Kind, Integer> counts = new EnumMap<>(Kind.class);
    private int functions;

    /** Java has the newest layouts, of which an older header's may be only the beginning. */
    Comparison(Claims java, Headers headers, boolean older) throws IOException {
        List<Claim> claims = new ArrayList<>(java.claims);
        Map<String, Headers.Prototype> prototypes = headers.functions();
        if (prototypes.containsKey("cudaGetDeviceProperties_v2")) {
            // The loader binds the earlier symbols, and moves the members of this struct.
            java.earlierSymbols.forEach(
                    (name, symbol) -> prototypes.compute(name, (key, old) -> prototypes.get(symbol)));
            claims.removeIf(claim -> claim.subject().matches("cudaDeviceProp\\b.*"));
        }
        prototypes.forEach((symbol, prototype) -> {
            if (java.functions.containsKey(symbol)) {
                claims.addAll(Claims.widths(java.functions.get(symbol), prototype.types()));
                functions++;
            }
        });
        Map<String, Long> values =
                headers.evaluate(claims.stream().map(Claim::expression).toList());
        for (Claim claim : claims) {
            Long c = values.get(claim.expression());
            if (c == null && claim.kind() != Kind.WIDTH) {
                continue;
            }
            shared.add(claim.subject());
            counts.merge(claim.kind(), 1, Integer::sum);
            boolean mayBeLess = (older && mayHaveGrown(claim)) || countsNewerConstants(claim);
            if (c == null || !(claim.agreesWith(c) || (mayBeLess && c < claim.value()))) {
                mismatches.add("%s of %s is %d in Java, but %s in C (%s)"
                        .formatted(claim.kind(), claim.subject(), claim.value(), c, claim.expression()));
            }
        }
    }

    @Override
    public String toString() {
        return "%d sizes, %d alignments, %d offsets, %d member sizes, %d constants and %d functions compared"
                .formatted(
                        counts.getOrDefault(Kind.SIZE, 0),
                        counts.getOrDefault(Kind.ALIGNMENT, 0),
                        counts.getOrDefault(Kind.OFFSET, 0),
                        counts.getOrDefault(Kind.MEMBER_SIZE, 0),
                        counts.getOrDefault(Kind.CONSTANT, 0),
                        functions);
    }

    /** These count the constants of their enums, and cudarc has a later release of their library than any headers here. */
    private static boolean countsNewerConstants(Claim claim) {
        return claim.subject().matches("CUBLASLT_.*_END|CUDNN_.*_COUNTS?");
    }

    private static boolean mayHaveGrown(Claim claim) {
        return switch (claim.kind()) {
            case SIZE, ALIGNMENT, MEMBER_SIZE -> true;
            case CONSTANT ->
                claim.subject()
                        .matches(
                                ".*_MAX|.*_NUM_OPTIONS|CUDA_VERSION|CU_CTX_FLAGS_MASK|cuda(DevAttr|FuncAttribute|.*Type)Max|cudaGraphNodeTypeCount|CUDART_VERSION|cudaDeviceMask");
            case OFFSET, WIDTH -> false;
        };
    }
}
