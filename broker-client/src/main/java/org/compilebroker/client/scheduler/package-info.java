/** Which job this process is part of. Each scheduler is a sub-package. */
package org.compilebroker.client.scheduler;
