// Puts the audit log's filters in the address. The content security policy lets no form do that.

import { handleForms } from "./forms.js";

handleForms({ filter: (fields) => location.assign(`/audit?${new URLSearchParams(fields)}`) });
