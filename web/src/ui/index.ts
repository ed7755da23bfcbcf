import "./ui.css";

export { download, isSendKey } from "./browser";
export { Button, CopyButton, FilePicker, IconButton } from "./buttons";
export { Copyable } from "./Copyable";
export { confirm, Dialog, InView } from "./Dialog";
export { FormDialog, listOf, textOf } from "./FormDialog";
export { Field, NewNameField, NumberField, Switch } from "./fields";
export { Card, Page, Section, Tabs, useTitle } from "./layout";
export { Markdown } from "./Markdown";
export { Menu, MenuItem } from "./Menu";
export { randomId } from "./randomId";
export { DeleteButton, EditButton, type UsedKind, usesNotice } from "./rowButtons";
export { Badge, Empty, ErrorNotice, Loaded, Notice, Spinner, type Tone } from "./states";
export { toast } from "./toast";
