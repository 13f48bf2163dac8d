package org.ferrule.internal.life;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.ferrule.testing.Threads;
import org.junit.jupiter.api.Test;

class ResourceTest {
    @Test
    void theLastUserFreesExactlyOnce() {
        for (int round = 0; round < 200; round++) {
            AtomicInteger freed = new AtomicInteger();
            Resource resource = Resource.of(this, 1, handle -> freed.incrementAndGet(), null, Resource.Kind.OTHER);
            Threads.run(4, index -> {
                for (int i = 0; i < 500 && resource.retain() != 0; i++) {
                    if (index < 2 && i == 100) {
                        resource.close();
                    }
                    assertEquals(0, freed.get());
                    resource.release();
                }
            });
            assertEquals(1, freed.get());
        }
    }

    @Test
    void aChildOfAClosedParentIsFreedAtOnce() {
        List<Long> freed = new ArrayList<>();
        Resource parent = Resource.of(this, 1, freed::add, null, Resource.Kind.OTHER);
        Resource.of(this, 2, freed::add, parent, Resource.Kind.OTHER);
        parent.close();
        assertTrue(Resource.of(this, 3, freed::add, parent, Resource.Kind.OTHER).isClosed());
        assertEquals(List.of(2L, 1L, 3L), freed);
    }
}
