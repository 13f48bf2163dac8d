/**
 * Memory outside the Java heap: what is behind a {@code HostBuffer}, and the scratch memory of a call.
 *
 * <p>It may depend on {@code internal.life} and what is beneath that. Only {@code HostAccess} knows {@code memory}.
 */
@NullMarked
package org.ferrule.internal.host;

import org.jspecify.annotations.NullMarked;
