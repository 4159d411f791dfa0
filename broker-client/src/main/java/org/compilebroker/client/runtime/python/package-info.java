/** One Python: its packages, its staging, and the hook that is loaded into it. */
package org.compilebroker.client.runtime.python;
