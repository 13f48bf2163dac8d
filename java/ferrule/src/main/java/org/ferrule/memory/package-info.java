/** Memory on the host, outside the Java heap. It depends on {@code internal} and {@code error}. */
@NullMarked
package org.ferrule.memory;

import org.jspecify.annotations.NullMarked;
