/** Memory on the host, outside the Java heap. It depends on {@code internal.host} and what is beneath that. */
@NullMarked
package org.ferrule.memory;

import org.jspecify.annotations.NullMarked;
